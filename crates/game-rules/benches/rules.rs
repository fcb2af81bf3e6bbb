//! The cost of the rules: random games, move generation and sampling worlds.

use std::hint::black_box;

use criterion::Criterion;
use game_rules::{Blob, Chess, ConnectFour, Game, Go, Othello, perft, random_move, seeded};

fn random_game<G: Game>(criterion: &mut Criterion) {
    let random = &mut seeded(&[]);
    criterion.bench_function(&format!("random game/{}", G::NAME), |bencher| {
        bencher.iter(|| {
            let mut state = G::start(&Default::default(), random);
            while let Some(chosen) = random_move(&state, random) {
                state.play(chosen);
            }
            state.result()
        });
    });
}

fn main() {
    let criterion = &mut Criterion::default().configure_from_args();
    random_game::<Blob>(criterion);
    random_game::<Chess>(criterion);
    random_game::<ConnectFour>(criterion);
    random_game::<Go>(criterion);
    random_game::<Othello>(criterion);
    criterion.bench_function("chess perft 4", |bencher| bencher.iter(|| perft(black_box(&Chess::default()), 4)));

    let random = &mut seeded(&[]);
    let mut round = Blob::series(&Default::default(), random).remove(0).start;
    for _ in 0..25 {
        round.play(random_move(&round, random).unwrap());
    }
    criterion.bench_function("blob world", |bencher| bencher.iter(|| round.sample_world(random)));
    criterion.final_summary();
}
