//! Shards, models and notations are altered at random and given right checksums, so that the readers behind those see
//! them. Whatever is accepted must be safe to use. `cargo xtask faults` runs many more cases.

use std::sync::LazyLock;

use encoding::{
    BlobEncoder, BlobTokenEncoder, ChessEncoder, ChessFeatureEncoder, ChessPieceEncoder, ConnectFourEncoder, Encoder,
    GoEncoder, OthelloPatternEncoder, Spec,
};
use game_rules::chess::pgn;
use game_rules::go::sgf;
use game_rules::othello::records;
use game_rules::{Blob, Chess, ConnectFour, Game, Go, Notation, Othello, Random, random_move, seeded};
use network::{ModelFile, Network, NetworkError, TensorFile};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use replay::{End, GameRecord, Ply, Shard, ShardId, Split, Window};
use serde_json::{Value, json};
use system_tests::assert_contains;
use trainer::Examples;

/// A shard's magic, format and checksum, which come before its zstd frame.
const SHARD_HEADER_BYTES: usize = 20;
/// Headers and first states are short, and have the most to get wrong, so half of the edits fall within this reach.
const HEAD_BYTES: usize = 120;
/// Characters that mean something in a position or a move.
const NOTATION_BYTES: &[u8] = b"0123456789 /-KQRPkqrpwbaehSHDCAT\",[]";

static MODELS: LazyLock<[Vec<u8>; 5]> = LazyLock::new(|| {
    [
        untrained_model(ChessEncoder.spec(), "resnet:1x2"),
        untrained_model(ChessFeatureEncoder.spec(), "sparse:0x16"),
        untrained_model(BlobTokenEncoder.spec(), "attention:1x16"),
        untrained_model(ChessPieceEncoder.spec(), "spiking:1x2t2"),
        untrained_model(GoEncoder::new(5).spec(), "resnet:1x2"),
    ]
});

fn untrained_model(spec: Spec, architecture: &str) -> Vec<u8> {
    let network = Network::new(spec, architecture.parse().unwrap()).unwrap();
    ModelFile::untrained(network, 0).to_model().unwrap().bytes.to_vec()
}

#[derive(Clone, Copy, Debug)]
enum Change {
    Replace,
    FlipBit,
    Insert,
    Remove,
}

#[derive(Clone, Debug)]
struct Edit {
    place: Index,
    is_in_head: bool,
    change: Change,
    byte: u8,
}

fn edits(byte: impl Strategy<Value = u8>) -> impl Strategy<Value = Vec<Edit>> {
    let change = select(vec![Change::Replace, Change::FlipBit, Change::Insert, Change::Remove]);
    let parts = (any::<Index>(), any::<bool>(), change, byte);
    let edit = parts.prop_map(|(place, is_in_head, change, byte)| Edit { place, is_in_head, change, byte });
    prop::collection::vec(edit, 1..4)
}

fn edited(bytes: &[u8], edits: &[Edit]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for edit in edits {
        if bytes.is_empty() {
            bytes.push(edit.byte);
            continue;
        }
        let reach = if edit.is_in_head { bytes.len().min(HEAD_BYTES) } else { bytes.len() };
        let place = edit.place.index(reach);
        match edit.change {
            Change::Replace => bytes[place] = edit.byte,
            Change::FlipBit => bytes[place] ^= 1 << (edit.byte % 8),
            Change::Insert => bytes.insert(place, edit.byte),
            Change::Remove => {
                bytes.remove(place);
            }
        }
    }
    bytes
}

fn edited_text(text: &str, edits: &[Edit]) -> String {
    String::from_utf8_lossy(&edited(text.as_bytes(), edits)).into_owned()
}

/// The shard of format 1 that holds this zstd frame, with the right checksum.
fn shard_of_frame(frame: &[u8]) -> Vec<u8> {
    let checksum = xxhash_rust::xxh3::xxh3_64_with_seed(frame, 1);
    [b"TBLSHARD", &1_u32.to_le_bytes()[..], &checksum.to_le_bytes(), frame].concat()
}

fn random_game<G: Game>(length: u64, random: &mut Random) -> GameRecord<G> {
    let start = G::start(&Default::default(), random);
    let mut state = start.clone();
    let mut plies = Vec::new();
    for _ in 0..length {
        let Some(chosen) = random_move(&state, random) else { break };
        let code = G::move_code(chosen);
        let mut ply = Ply::unsearched(code).with_policy([(code, 1.0)].into_iter());
        ply.values = vec![0.5; state.seats()];
        plies.push(ply);
        state.play(chosen);
    }
    GameRecord::new(start, plies, End::Cut)
}

/// Edits a shard before its compression and after it, and makes training examples of whatever is accepted.
fn check_shard<G: Game>(encoder: &dyn Encoder<G>, seed: u64, edits: &[Edit]) {
    let mut random = seeded(&[seed]);
    let game = random_game::<G>(1 + seed % 8, &mut random);
    let whole = Shard::new(vec![game]).to_bytes().unwrap();
    let frame = &whole[SHARD_HEADER_BYTES..];
    let contents = zstd::bulk::decompress(frame, 1 << 20).unwrap();
    let with_edited_contents = zstd::bulk::compress(&edited(&contents, edits), 1).unwrap();

    for frame in [with_edited_contents, edited(frame, edits)] {
        let Ok(shard) = Shard::<G>::from_bytes(&shard_of_frame(&frame)) else { continue };
        let mut window = Window::new(Default::default(), 0);
        window.add(ShardId::default(), &shard).ok();
        let mut examples = Examples::new(&encoder.spec());
        for _ in 0..8 {
            if let Some(sample) = window.sample(Split::Training, &mut random)
                && encoder.check(&sample.state).is_ok()
            {
                examples.push(encoder, &sample, 0);
            }
        }
    }
}

/// An edited move that is accepted must be legal, and an edited position must bear encoding and playing on.
fn check_notation<G: Notation>(encoder: &dyn Encoder<G>, position: &str, move_text: &str, edits: &[Edit]) {
    let original = G::parse_position(position).unwrap();
    if let Ok(chosen) = original.parse_move(&edited_text(move_text, edits)) {
        assert!(original.moves().contains(&chosen));
    }

    let Ok(mut state) = G::parse_position(&edited_text(position, edits)) else { return };
    if encoder.check(&state).is_err() {
        return;
    }
    let mut random = seeded(&[]);
    for _ in 0..12 {
        let Some(chosen) = random_move(&state, &mut random) else { break };
        let mut features = vec![0; encoder.spec().width()];
        encoder.encode(&state, &state.moves(), 0, &mut features, &mut Vec::new());
        state.play(chosen);
    }
}

/// The JSON pointers of `value`, which is at `pointer`, and of all that it holds.
fn pointers_within(value: &Value, pointer: String) -> Vec<String> {
    let mut pointers = Vec::new();
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                pointers.extend(pointers_within(field, format!("{pointer}/{name}")));
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                pointers.extend(pointers_within(item, format!("{pointer}/{index}")));
            }
        }
        _ => {}
    }
    pointers.push(pointer);
    pointers
}

/// Writes `new` over the bytes from where `old` first occurs.
fn overwritten(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let place = bytes.windows(old.len()).position(|part| part == old.as_bytes()).unwrap();
    [&bytes[..place], new.as_bytes(), &bytes[place + new.len()..]].concat()
}

fn awkward_values() -> Vec<Value> {
    vec![json!(0), json!(3), json!(8192), json!(1_u64 << 32), json!(u64::MAX), json!([]), json!("")]
}

#[test]
fn shard_that_declares_a_huge_size_is_refused_before_it_is_unpacked() {
    // A zstd frame begins with its magic, its flags and the size of its contents. One empty block follows here.
    let magic_and_flags = [0x28, 0xb5, 0x2f, 0xfd, 0xe0];
    let only_declared = [&magic_and_flags[..], &(1_u64 << 50).to_le_bytes(), &[1, 0, 0]].concat();
    let truly_huge = zstd::bulk::compress(&vec![0; 50_000_000], 1).unwrap();
    for frame in [only_declared, truly_huge] {
        let error = Shard::<Chess>::from_bytes(&shard_of_frame(&frame)).unwrap_err();
        assert_contains(&error.to_string(), "of 4194304 at most");
    }
}

#[test]
fn model_of_a_later_format_is_told_from_a_flipped_bit() {
    let flipped = overwritten(&MODELS[0], r#"format\":1"#, r#"format\":3"#);
    assert!(matches!(ModelFile::from_bytes(&flipped), Err(NetworkError::Damaged(_))));

    // The checksum no longer fits format 1, so the number is believed.
    let later = overwritten(&flipped, r#"checksum\":\""#, r#"checksum\":\"x"#);
    assert_eq!(ModelFile::from_bytes(&later), Err(NetworkError::NewerFormat(3)));
}

proptest! {
    #[test]
    fn altered_shard_is_refused_or_can_be_trained_on(seed: u64, edits in edits(any::<u8>())) {
        check_shard::<Blob>(&BlobEncoder, seed, &edits);
        check_shard::<Blob>(&BlobTokenEncoder, seed, &edits);
        check_shard::<Chess>(&ChessEncoder, seed, &edits);
        check_shard::<ConnectFour>(&ConnectFourEncoder, seed, &edits);
        check_shard::<Go>(&GoEncoder::new(9), seed, &edits);
        check_shard::<Othello>(&OthelloPatternEncoder, seed, &edits);
    }

    #[test]
    fn altered_model_is_refused_or_has_all_its_weights(
        model in 0..5_usize,
        edits in edits(any::<u8>()),
        part: Index,
        value in select(awkward_values()),
    ) {
        // One part of the description gets an awkward value, under a right checksum.
        let mut file = TensorFile::<Value>::from_bytes(&MODELS[model]).unwrap();
        let pointers = pointers_within(&file.about, String::new());
        let pointer: &String = part.get(&pointers);
        *file.about.pointer_mut(pointer).unwrap() = value;

        for bytes in [file.to_bytes().unwrap(), edited(&MODELS[model], &edits)] {
            if let Ok(accepted) = ModelFile::from_bytes(&bytes) {
                prop_assert_eq!(accepted.weights.len(), accepted.network.flat_len());
            }
        }
    }

    #[test]
    fn altered_notation_is_refused_or_can_be_played(edits in edits(prop_oneof![any::<u8>(), select(NOTATION_BYTES)])) {
        check_notation::<ConnectFour>(&ConnectFourEncoder, "44444433", "3", &edits);
        check_notation::<Chess>(&ChessEncoder, "r3k2r/1P4P1/8/3pP3/8/8/1p4p1/R3K2R w KQkq d6 99 60", "bxa8=Q+", &edits);
        let blob =
            r#"{"players":4,"cards":3,"trump":"S","hand":["AS","7D"],"bids":[1,0,1,0],"plays":["KD","2D","9D","3C"]}"#;
        check_notation::<Blob>(&BlobTokenEncoder, blob, "AS", &edits);
        check_notation::<Go>(&GoEncoder::new(5), "size=5 komi=0.5 B1 C1 A2 D2 B3 C3 pass B2 C2", "E5", &edits);
        check_notation::<Othello>(&OthelloPatternEncoder, "1. f5 d6 2. c3", "d3", &edits);
        check_notation::<Othello>(&OthelloPatternEncoder, &Othello::default().board_text(), "d3", &edits);

        let altered = edited(b"(;SZ[9]KM[6.5]RE[B+2]AB[aa:bb]AW[cc];W[dd]C[x](;B[];W[ee])(;B[ff]))", &edits);
        for game in sgf::Reader::new(&altered[..]).flatten() {
            prop_assert!(GameRecord::from_transcript(&game).to_transcript().is_ok());
        }
        let altered = edited(b"[Result \"3-61\"]\n1. f5 {no target} d6\n2. c3 *\nf5f6", &edits);
        for game in records::Reader::new(&altered[..]).flatten() {
            prop_assert!(GameRecord::from_transcript(&game).to_transcript().is_ok());
        }

        let text = "[FEN \"r3k2r/1P6/8/8/8/8/8/R3K2R w KQkq - 0 1\"]\n\n1. O-O {c} (1. b8=Q+ $1) Rh1+ 2. Kxh1 *\n";
        let altered = edited(text.as_bytes(), &edits);
        for game in pgn::Reader::new(&altered[..]).flatten() {
            prop_assert!(GameRecord::from_transcript(&game).to_transcript().is_ok());
        }
    }
}
