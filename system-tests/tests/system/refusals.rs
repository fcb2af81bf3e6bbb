//! What cannot be done, or would have no effect, is refused with its cause.

use system_tests::{BLOB_POSITION, Sandbox, fixture_model, fixture_run};

#[test]
fn impossible_settings_are_refused_before_any_work() {
    let sandbox = Sandbox::new();
    for (words, cause) in [
        ("--set rules.players=9", "rules.players: Blob has 3 to 8 players, not 9"),
        ("--set rules.cards=11", "5 players hold 1 to 10 cards"),
        ("--device cuda:99", "auto, cpu"),
        ("--set search.simulation=3", "did you mean `simulations`"),
        ("--set search.method=best", "`puct`, `graph`, `gumbel`"),
        ("--set search.simulations=-1", "search.simulations"),
        ("--set search.exploration=NaN", "search.exploration"),
        ("--set training.batch_size=0", "training.batch_size is 0, but must be from 1"),
        ("--set training.learning_rate=0,002", "decimal comma"),
        ("--set search=3", "search is a section"),
        ("--set network.body=resnet", "use mlp"),
        ("--set strength.opponents=random,me", "random, rule-bot"),
        ("--set strength.opponents=alpha-beta:0", "a depth from 1"),
        ("--set gate.low=5", "low must be below high"),
        ("--set budgets=3", "each with from_minutes"),
        ("--set game=chess", "game cannot be set"),
        ("--set minutes", "path=value"),
        ("--minutes -1", "minutes is -1"),
        ("--minutes 1 --iterations 1", "cannot be used with"),
        ("--minutes 1 --set iterations=3", "--minutes and --set iterations disagree"),
        ("--seed 1 --set seed=2", "--seed and --set seed disagree"),
        ("--epochs 2 --set training.reuse=3", "--epochs and --set training.reuse disagree"),
        ("ches", "did you mean `chess`"),
    ] {
        sandbox.refused(&format!("train {words}"), 2, cause);
    }
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn faulty_configuration_file_is_refused_by_line_before_any_work() {
    let sandbox = Sandbox::new();
    let out_of_range =
        "(game: \"chess\", evaluation: (batch_size: 8),\n\n// training: (batch_size: 1)\ntraining: (\nbatch_size: 0))";
    let unknown_word =
        "(game: \"chess\", network: \"mlp:1x4\",\nplay: (method: \"puct\"),\nsearch: (method: \"best\"))";
    for (name, contents, cause) in [
        (
            "typo.ron",
            "(game: \"chess\", gpu: (serch: ()))",
            "typo.ron, line 1: there is no setting `gpu.serch` (did you mean `search`?)",
        ),
        ("range.ron", out_of_range, "range.ron, line 5: training.batch_size is 0"),
        ("word.ron", unknown_word, "word.ron, line 3: search.method: unknown variant `best`"),
        ("game.ron", "(\ngame: \"ches\")", "game.ron, line 2: there is no game `ches` (did you mean `chess`?)"),
        ("cut.ron", "(game: \"chess\",\n search: (", "cut.ron: 2:"),
        ("bare.ron", "(game: \"chess\", search: (method: Gumbel))", "in quotes"),
        ("nameless.ron", "(minutes: 1)", "must name its game"),
        ("empty.ron", "\r\n// Nothing yet.\r\n", "must name its game"),
    ] {
        sandbox.write(name, contents);
        sandbox.refused(&format!("train {name}"), 2, cause);
    }
    sandbox.refused("train absent.ron", 2, "cannot read absent.ron");
    // The file is not blamed for a value that the command line has replaced.
    sandbox.refused("train range.ron --set training.batch_size=70000", 2, "error: training.batch_size is 70000");
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn match_refuses_players_and_terms_that_it_cannot_use() {
    let sandbox = Sandbox::new();
    sandbox.copy(&fixture_model("connect-four"), "alone.safetensors");
    sandbox.write("book.epd", "start moves e2e4\n");
    sandbox.write("empty.epd", "");
    for (words, cause) in [
        ("chess alone.safetensors random", "plays connect-four, not chess"),
        ("chess rule-bot random", "the choices are random"),
        ("connect-four alone.safetensors,sims=3 random", "no setting `play.sims`"),
        ("connect-four alone.safetensors,3 random", "SETTING=VALUE"),
        ("connect-four alone.safetensors,leaves=0 random", "play.leaves is 0"),
        ("connect-four alpha-beta random", "needs a depth"),
        ("connect-four greedy random --sprt 5,-5", "low must be below high"),
        ("connect-four random random --pgn c.pgn", "has no format for files of games"),
        ("blob random random --players 8 --cards 7", "1 to 6 cards"),
        ("chess random random --book book.epd --book-plies 4", "holds positions"),
        ("chess random random --book empty.epd", "no opening"),
    ] {
        sandbox.refused(&format!("match {words}"), 2, cause);
    }
}

#[test]
fn commands_refuse_inputs_that_are_missing_or_of_another_game() {
    let sandbox = Sandbox::new();
    let run = fixture_run("connect-four");
    sandbox.write("a.txt", "121212 9 1 0 0 0 0 0");
    sandbox.refused(&format!("grade {run} --positions - a.txt"), 1, "- has no solved position");
    sandbox.refused(&format!("grade {run} --positions -"), 1, "no solved position");
    sandbox.refused(&format!("grade {run} --positions a.txt absent.txt"), 2, "cannot read absent.txt");

    let model = fixture_model("connect-four");
    sandbox.refused(&format!("analyze {model} --positions absent.txt"), 2, "cannot read absent.txt");
    sandbox.refused(&format!("rate {} --stockfish absent", fixture_run("chess")), 2, "cannot run absent");
    sandbox.refused(&format!("uci {run}"), 2, "plays connect-four, not chess");
    sandbox.refused("perft chess --depth 1 --position 8/8", 2, "8 ranks");
    sandbox.refused("perft hex --depth 1", 2, "blob, connect-four, chess");
}

#[test]
fn flag_that_would_have_no_effect_is_refused() {
    let sandbox = Sandbox::new();
    let run = fixture_run("connect-four");
    sandbox.write("book.txt", "44\n");
    for (words, cause) in [
        ("play chess --json", "no --json"),
        ("uci --json", "no --json"),
        ("play chess --threads 2", "one thread"),
        ("play chess --set search.simulations=9", "search.simulations would have no effect"),
        ("play chess --players 3", "rules"),
        ("play blob --set play.exploration=2", "puct, graph or gumbel"),
        ("play blob --set rules.fixed_cards=true", "setting of training"),
        (&format!("play blob --position {BLOB_POSITION} --players 5"), "cannot be used with"),
        (&format!("play blob --position {BLOB_POSITION} --set rules.cards=2"), "from its start"),
        ("match chess random greedy --set play.simulations=9", "no model plays"),
        ("match chess random greedy --set minutes=9", "setting of training"),
        ("match connect-four random greedy --book book.txt --set strength.opening_plies=2", "from its start"),
        (&format!("match connect-four {run},dirichlet_alpha=1 random"), "needs noise"),
        (&format!("match connect-four {run},worlds=4 random"), "hides nothing"),
        (&format!("tournament {run} --set play.exploration=2"), "0 simulations"),
        (&format!("tournament {run} --anchor random --set strength.opponents=greedy"), "default anchor"),
        (&format!("rate {run} --movetime 5"), "for chess"),
        (&format!("rate {run} --stockfish stockfish"), "for chess"),
        (&format!("analyze {run} --positions - --simulations 5 --set play.simulations=9"), "given too"),
        (&format!("analyze {run} --positions - --set play.reuse_tree=false"), "afresh"),
        (&format!("grade {run} --positions - --set evaluation.cache=9"), "play_cache"),
        ("match blob blob,movetime=5 random", "hide nothing"),
        ("match chess chess,movetime=5,simulations=9 random", "only one of"),
        ("match chess chess,movetime=5,method=gumbel random", "must be graph"),
        ("match chess chess,movetime=0 random", "1 to 3600000 milliseconds"),
        ("uci --set play.method=gumbel", "must be graph"),
        ("uci --set play.q_scale=1", "method gumbel"),
        ("uci --set network.width=8", "setting of training"),
        ("uci --set device=cuda:99", "device"),
    ] {
        sandbox.refused(words, 2, cause);
    }
}

#[test]
fn plan_refuses_figures_that_are_missing_or_impossible() {
    let sandbox = Sandbox::new();
    sandbox.refused("plan --sample-seconds 1 --batch-size 64 --epochs 4", 2, "--batch-seconds");
    sandbox.refused("plan --epochs 0", 2, "above 0");
}

#[test]
fn slurm_refuses_flags_that_are_impossible_or_could_have_no_effect() {
    // With an empty PATH, no Slurm of this machine can be reached.
    let sandbox = Sandbox::new().with(&[("PATH", "")]);
    for (flags, cause) in [
        ("--add 1 --minutes 5", "cannot be used with"),
        ("--add 1 --trainer-gpus 1", "cannot be used with"),
        ("--remove 1 --gpus 1", "cannot be used with"),
        ("--workers 1 --print --json", "cannot be used with"),
        ("--workers 1 --set threads=4", "follow from --gpus and --cpus"),
        ("--workers 1 --sbatch=--job=mine", "could not keep track"),
        ("--workers 1 --time 2:59", "3 minutes or more"),
        ("--workers 1 --set search.simulation=3", "did you mean"),
    ] {
        sandbox.refused(&format!("slurm {flags}"), 2, cause);
    }
    sandbox.refused("slurm --workers 1", 1, "cannot run Slurm's `squeue`");
}
