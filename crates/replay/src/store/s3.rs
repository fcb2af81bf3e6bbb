//! S3 and servers like it, set up by the usual `AWS_` variables.

use std::sync::Arc;

use object_store::{Error, ObjectStore};

/// The variables whose values must never be shown.
const SECRETS: [&str; 5] =
    ["AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_TOKEN", "AWS_ACCESS_KEY_ID", "AWS_SSE_CUSTOMER_KEY_BASE64"];

#[derive(Debug)]
pub(super) struct Connection {
    #[cfg(feature = "s3")]
    runtime: tokio::runtime::Runtime,
}

#[cfg(feature = "s3")]
pub(super) fn connect(bucket: &str, prefix: &str) -> Result<(Arc<dyn ObjectStore>, Connection), String> {
    use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
    use object_store::{RetryConfig, path::Path, prefix::PrefixStore};

    let mut builder = AmazonS3Builder::from_env().with_bucket_name(bucket);
    let endpoint = [AmazonS3ConfigKey::S3Endpoint, AmazonS3ConfigKey::Endpoint];
    if let Some(endpoint) = endpoint.iter().find_map(|key| builder.get_config_value(key)) {
        let is_url = ["http://", "https://"].iter().any(|scheme| endpoint.starts_with(scheme));
        if !is_url || endpoint.contains(|c: char| c == '@' || !c.is_ascii_graphic()) {
            return Err("AWS_ENDPOINT_URL must be like https://host:port, with no user or password".to_owned());
        }
        builder = builder.with_allow_http(endpoint.starts_with("http://"));
    }
    let unprintable = |name: &&str| std::env::var(name).is_ok_and(|value| !value.chars().all(|c| c.is_ascii_graphic()));
    if let Some(name) = SECRETS.into_iter().find(unprintable) {
        return Err(format!("{name} has a space, a line end or another character that no key has"));
    }
    // These are for a request that fails now and then. A run's patience is for a server that stays away.
    let retry = RetryConfig { max_retries: 4, retry_timeout: std::time::Duration::from_secs(15), ..Default::default() };
    let objects = builder.with_retry(retry).build().map_err(|error| shown(&error))?;
    let prefix = Path::parse(prefix).map_err(|error| error.to_string())?;
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).thread_name("s3").enable_all().build();
    let runtime = runtime.map_err(|error| error.to_string())?;
    Ok((Arc::new(PrefixStore::new(objects, prefix)), Connection { runtime }))
}

#[cfg(not(feature = "s3"))]
pub(super) fn connect(_: &str, _: &str) -> Result<(Arc<dyn ObjectStore>, Connection), String> {
    Err("this build lacks the feature `s3` of the crate `replay`".to_owned())
}

impl Connection {
    pub fn wait<T>(&self, work: impl Future<Output = Result<T, Error>>) -> Result<T, String> {
        #[cfg(feature = "s3")]
        let done = self.runtime.block_on(work);
        #[cfg(not(feature = "s3"))]
        let done = futures::executor::block_on(work);
        done.map_err(|error| shown(&error))
    }
}

fn shown(error: &Error) -> String {
    let secrets: Vec<String> = SECRETS.iter().filter_map(|name| std::env::var(name).ok()).collect();
    let (whole, cause) = (error.to_string(), super::backend::root_cause(error));
    scrubbed(&if whole.contains(&cause) { whole } else { format!("{whole}: {cause}") }, &secrets)
}

/// A server's refusal can repeat the key's id and the session's token, so only its code and message are kept.
fn scrubbed(text: &str, secrets: &[String]) -> String {
    let element = |name: &str| text.split_once(&format!("<{name}>"))?.1.split('<').next();
    let before_body = text.split('<').next().unwrap_or_default().trim();
    let parts: Vec<&str> = [Some(before_body), element("Code"), element("Message")].into_iter().flatten().collect();
    let secrets = secrets.iter().filter(|secret| !secret.is_empty());
    secrets.fold(parts.join(" "), |text, secret| text.replace(secret, "[hidden]"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn refusal_is_shown_without_credentials() {
        let refusal = "403 Forbidden: <?xml?><Error><Code>SignatureDoesNotMatch</Code><Message>Bad key made-up.</Message>\
            <CanonicalRequest>x-amz-security-token:of-a-role</CanonicalRequest></Error>";
        let shown = super::scrubbed(refusal, &["made-up".to_owned(), String::new()]);
        assert_eq!(shown, "403 Forbidden: SignatureDoesNotMatch Bad key [hidden].");
    }
}
