//! The files of the built-in models. A build without the feature `models` has none.

macro_rules! model_of {
    ($game:literal) => {
        cfg_select! {
            feature = "models" => Some(include_bytes!(concat!("../../../fixtures/models/", $game, ".safetensors"))),
            _ => None,
        }
    };
}

pub(crate) static BLOB: Option<&[u8]> = model_of!("blob");
pub(crate) static CHESS: Option<&[u8]> = model_of!("chess");
pub(crate) static CONNECT_FOUR: Option<&[u8]> = model_of!("connect-four");
pub(crate) static GO: Option<&[u8]> = model_of!("go");
pub(crate) static OTHELLO: Option<&[u8]> = model_of!("othello");
