//! Merges the batches of many threads for a device that wants them large.
//!
//! One lane gathers at a time, so that two never end up with half a batch each. The others are evaluating.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Instant;

use crossbeam::channel::{Receiver, Sender, bounded, unbounded};

use crate::engine::{Runner, Shared};
use crate::{Batch, EvaluatorError};

/// A batch's place among those of its port, and what became of it.
pub(crate) type Answer = (u64, Result<Batch, EvaluatorError>);

pub(crate) struct Request {
    pub batch: Batch,
    pub ticket: u64,
    pub reply: Sender<Answer>,
}

struct Inbox {
    requests: Receiver<Request>,
    /// The request that did not fit in the last batch.
    held: Option<Request>,
}

pub(crate) struct Queue {
    pub requests: Sender<Request>,
    lanes: Vec<JoinHandle<()>>,
}

impl Queue {
    pub fn start(shared: &Arc<Shared>) -> Result<Self, EvaluatorError> {
        let (sender, requests) = unbounded();
        let inbox = Arc::new(Mutex::new(Inbox { requests, held: None }));
        let mut queue = Self { requests: sender, lanes: Vec::new() };
        for lane in 0..shared.config.lanes {
            let (shared, inbox, (report, loaded)) = (shared.clone(), inbox.clone(), bounded(1));
            let run = move || {
                let runner = Runner::load(&shared);
                report.send(runner.as_ref().map(|_| ()).map_err(Clone::clone)).ok();
                if let Ok(runner) = runner {
                    serve(runner, &shared, &inbox);
                }
            };
            let spawned = std::thread::Builder::new().name(format!("lane-{lane}")).spawn(run);
            queue.lanes.push(spawned.map_err(|error| EvaluatorError::Load(error.to_string()))?);
            loaded.recv().map_err(|error| EvaluatorError::Load(error.to_string()))??;
        }
        Ok(queue)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // The lanes end when the only sender is gone.
        self.requests = bounded(0).0;
        for lane in self.lanes.drain(..) {
            lane.join().ok();
        }
    }
}

fn serve(mut runner: Runner, shared: &Shared, inbox: &Mutex<Inbox>) {
    let (mut batches, mut senders) = (Vec::new(), Vec::new());
    loop {
        {
            let mut inbox = inbox.lock().unwrap_or_else(PoisonError::into_inner);
            let Some(first) = inbox.held.take().or_else(|| inbox.requests.recv().ok()) else { return };
            let deadline = Instant::now() + shared.config.timeout;
            let (mut next, mut rows) = (Some(first), 0);
            while let Some(request) = next {
                let size = request.batch.len();
                rows += size;
                if rows > shared.config.batch_size {
                    inbox.held = Some(request);
                    break;
                }
                batches.push(request.batch);
                senders.push((request.ticket, request.reply));
                // Batches come in like sizes, so there is no use in waiting once another such would not fit.
                let worth_waiting = rows + size <= shared.config.batch_size;
                next = if worth_waiting {
                    inbox.requests.recv_deadline(deadline).ok()
                } else {
                    inbox.requests.try_recv().ok()
                };
            }
        }
        let outcome = runner.run(shared, &mut batches);
        for (batch, (ticket, reply)) in batches.drain(..).zip(senders.drain(..)) {
            reply.send((ticket, outcome.clone().map(|()| batch))).ok();
        }
    }
}
