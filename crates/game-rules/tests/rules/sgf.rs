//! SGF as servers and editors write it.

use game_rules::go::{Move, Setup, sgf};
use game_rules::{Game, Go, Notation, ReadError, Seat, Status, Transcript, Values, random_move, seeded};

const CLEAN: &str = "(;GM[1]FF[4]SZ[9]KM[6.5]PB[Ann]RE[W+R];B[ee];W[cg];B[];W[aa])";

fn read(bytes: impl AsRef<[u8]>) -> Vec<Result<Transcript<Go>, ReadError>> {
    sgf::Reader::new(bytes.as_ref()).collect()
}

fn only_game(bytes: impl AsRef<[u8]>) -> Transcript<Go> {
    let mut games = read(bytes);
    assert_eq!(games.len(), 1);
    games.remove(0).unwrap()
}

#[test]
fn rows_count_from_the_top() {
    let game = only_game(CLEAN);
    assert_eq!(game.end(), Go::parse_position("komi=6.5 E5 C3 pass A9").unwrap());
    assert_eq!((game.tag("Black"), game.result), (Some("Ann"), Some(Values::win(Seat::new(1), 2))));
}

#[test]
fn untidy_file_reads_as_the_clean_one() {
    for text in [
        "\u{feff}(;GM[1]FF[4]\r\nSZ[9]KM[6.50]\r\nPB[Ann]RE[W+Resign]\r\n;B[ee]BL[59.1]\r\n;W[cg]\r\n;B[tt]\r\n;W[aa])\r\n",
        "(;SZ[9:9]KM[6,5]PB[Ann]RE[W+T]\n(;B[ee]\n(;W[cg]\n(;B[]\n(;W[aa]\n)))))",
        "(;SZ[9]KM[650]PB[Ann]RE[W+];B[ee]C[a (comment\\] ;B[aa\\]];W[cg](;B[];W[aa])(;B[bb];W[cc]))",
        "(;SZ[9]PB[Ann]KM[0]HA[0]RU[Japanese]AP[GNU Go:3.8]RE[W+R]AP[foxwq];B[ee];W[cg];B[];W[aa])",
        "From: a list (of games)\n\n( ;SiZe[9]KoMi[3.25] PlayerBlack[Ann] REsult[white+2];Black[ee];White[cg];C[x];B[];W[aa]) bye",
    ] {
        assert_eq!(only_game(text), only_game(CLEAN), "{text}");
    }
    let in_utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(only_game(in_utf16), only_game(CLEAN));
}

/// In Shift_JIS the second byte of this name is that of a backslash.
#[test]
fn named_encoding_is_followed_unless_the_file_is_utf8() {
    let in_shift_jis = b"(;CA[Shift_JIS]SZ[9]PB[\x8f\x5c];B[ee])";
    assert_eq!(only_game(in_shift_jis).tag("Black"), Some("十"));
    assert_eq!(only_game("(;CA[Shift_JIS]SZ[9]PB[十];B[ee])"), only_game(in_shift_jis));
}

#[test]
fn handicap_is_read_as_stones_or_as_moves() {
    let placed = only_game("(;SZ[9]HA[3];AB[cc:dc][gg];W[ee])");
    assert_eq!((placed.start.board().stones(Seat::new(0)).len(), placed.start.mover()), (3, Seat::new(1)));

    let played = only_game("(;SZ[9]HA[3];B[cc];B[dc];B[gg];W[ee])");
    assert_eq!(played.end().board(), placed.end().board());
    assert_eq!((played.moves[1], played.no_target.len()), (Move::Pass, 2));
}

#[test]
fn stated_result_stands_over_a_board_with_dead_stones() {
    let moves = ";B[ca];W[da];B[cb];W[db];B[cc];W[dc];B[cd];W[dd];B[ce];W[de]";
    let counted = only_game(format!("(;SZ[5]KM[0.5]RE[B+4.5]{moves};B[];W[];B[])"));
    assert_eq!(counted.end().status(), Status::Over);

    let with_dead_stone = only_game(format!("(;SZ[5]KM[0.5]RE[B+4.5]{moves};B[];W[aa];B[];W[])"));
    assert_ne!(with_dead_stone.end().status(), Status::Over);
    assert_eq!(with_dead_stone.result, Some(Values::win(Seat::new(0), 2)));
}

#[test]
fn faulty_game_is_named_by_line_and_the_next_is_read() {
    for (text, cause) in [
        ("(;GM[2]SZ[8];B[dc])", "another game"),
        ("(;SZ[9:13])", "square board"),
        ("(;SZ[21])", "5 to 19"),
        ("(;SZ[9]KM[many])", "not a komi"),
        ("(;SZ[9];B[jj])", "not a point of a 9x9 board"),
        ("(;SZ[9];B[ee];W[ee])", "a stone is there"),
        ("(;SZ[9];B[ee];W[dd];W[cc])", "twice in a row"),
        ("(;SZ[9];B[ee]W[dd])", "two moves"),
        ("(;SZ[9];B[ee];AE[ee];W[dd])", "middle of the game"),
        ("(;SZ[9];B[];W[];B[ee])", "ended the game"),
        ("(;SZ[9]AB[aa]AW[ab][ba])", "liberty"),
        ("(;SZ[9]C[Ann [5k]: hi];B[ee])", "out of place"),
    ] {
        let games = read(format!("\n\n{text}\n{CLEAN}"));
        let error = games[0].as_ref().unwrap_err().to_string();
        assert!(error.starts_with("line 3: ") && error.contains(cause), "{text}: {error}");
        assert_eq!(games[1].as_ref().unwrap(), &only_game(CLEAN), "{text}");
    }
    assert!(read(&CLEAN[..50])[0].as_ref().unwrap_err().to_string().contains("ends before"));
}

#[test]
fn deep_nesting_and_endless_input_are_safe() {
    let nested = format!("(;SZ[9]{};B[ee]{})", "(;".repeat(200_000), ")".repeat(200_000));
    assert_eq!(only_game(nested).moves.len(), 1);
    let error = sgf::Reader::new(std::io::repeat(b'(')).next().unwrap().unwrap_err();
    assert!(error.to_string().contains("limit of 64 MiB"));
}

#[test]
fn games_are_read_back_as_they_were_written() {
    let random = &mut seeded(&[]);
    for size in [5, 9, 19] {
        let stones = *Go::parse_position("A1 B2 C3").unwrap().board();
        let stones = [0, 1].map(|seat| stones.stones(Seat::new(seat)));
        let start = Go::with_stones(&Setup::new(size, -3.0), stones, Seat::new(size % 4 / 2)).unwrap();
        let mut game = Transcript::new(start.clone()).tagged("Black", "a ] b \\ c)");
        let mut state = start;
        while let Some(chosen) = random_move(&state, random) {
            game.moves.push(chosen);
            state.play(chosen);
        }
        game.no_target.insert(1);
        game.result = Some(state.result());
        assert_eq!(only_game(sgf::write(&game)), game);
    }
}
