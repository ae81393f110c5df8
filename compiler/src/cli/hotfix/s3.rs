//! A bucket that speaks S3. Nothing about it comes from a configuration file or a metadata service.

use std::io::Read;
use std::time::Duration;

use datac_host::failure::Failure;
use datac_loader::hotfix::format::channel::MAX_INDEX_SIZE;
use datac_packs::hotfix::channel::{Bucket, Object};
use datac_packs::hotfix::units;
use rusty_s3::{Credentials, S3Action, UrlStyle};
use ureq::Body;
use ureq::http::{Request, Response, StatusCode, header};

use super::web;

/// Long enough for a clock that is some minutes behind.
const SIGNATURE_LIFETIME: Duration = Duration::from_secs(3600);

#[derive(clap::Args)]
pub(crate) struct BucketArgs {
    /// Where the channel goes. The keys are in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY
    #[arg(long, value_name = "s3://BUCKET/PATH")]
    to: String,
    /// The address of the S3 service [default: AWS_ENDPOINT_URL_S3, or AWS_ENDPOINT_URL]
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// The bucket's region [default: AWS_REGION, or AWS_DEFAULT_REGION, or us-east-1]
    #[arg(long)]
    region: Option<String>,
    /// How long to wait for each file
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = units::duration)]
    timeout: Duration,
}

pub(super) struct S3 {
    agent: ureq::Agent,
    bucket: rusty_s3::Bucket,
    credentials: Credentials,
}

fn variable(names: &[&str]) -> Option<String> {
    names
        .iter()
        .find_map(|name| Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty()))
}

impl BucketArgs {
    /// The bucket, and the path in it.
    pub(super) fn open(self) -> Result<(S3, String), Failure> {
        let usage = |message: &str| Failure::Usage(message.to_owned());
        let place = self.to.strip_prefix("s3://").unwrap_or_default();
        let (name, path) = place.split_once('/').unwrap_or((place, ""));
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-._".contains(letter);
        if name.is_empty()
            || !name.chars().all(is_plain)
            || place.split('/').any(|part| matches!(part, "." | ".."))
        {
            return Err(usage("--to takes a bucket and a path in it, such as s3://my-game/production"));
        }
        let endpoint = self.endpoint.or_else(|| variable(&["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"]));
        let endpoint = endpoint
            .ok_or_else(|| usage("name the S3 service's address with --endpoint or AWS_ENDPOINT_URL"))?;
        let endpoint = web::parse_address(&format!("{}/", endpoint.trim_end_matches('/')), "the endpoint")?;
        let keys = variable(&["AWS_ACCESS_KEY_ID"]).zip(variable(&["AWS_SECRET_ACCESS_KEY"]));
        let credentials = match (keys, variable(&["AWS_SESSION_TOKEN"])) {
            (Some((id, secret)), Some(token)) => Credentials::new_with_token(id, secret, token),
            (Some((id, secret)), None) => Credentials::new(id, secret),
            (None, _) => return Err(usage("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")),
        };
        // A redirect would hand the signed request to another host, and compression may alter an `ETag`.
        let client = web::client(&endpoint, self.timeout)?.max_redirects(0).accept_encoding("identity");
        let region = self.region.or_else(|| variable(&["AWS_REGION", "AWS_DEFAULT_REGION"]));
        let region = region.unwrap_or_else(|| "us-east-1".to_owned());
        let bucket = rusty_s3::Bucket::new(endpoint, UrlStyle::Path, name.to_owned(), region)
            .map_err(|error| usage(&format!("the endpoint is not a web address: {error}")))?;
        let s3 = S3 { agent: client.build().new_agent(), bucket, credentials };
        Ok((s3, path.trim_matches('/').to_owned()))
    }
}

impl S3 {
    fn failure(&self, key: &str, fault: impl std::fmt::Display) -> Failure {
        Failure::Usage(format!("{}{key}: {fault}", web::shown(self.bucket.base_url())))
    }

    fn send<'a, Action: S3Action<'a>>(
        &self,
        key: &str,
        mut action: Action,
        headers: &[(&'a str, &'a str)],
        body: impl ureq::AsSendBody,
    ) -> Result<Response<Body>, Failure> {
        let mut request = Request::builder().method(Action::METHOD.to_str());
        for &(name, value) in headers {
            action.headers_mut().insert(name, value);
            request = request.header(name, value);
        }
        let request = request.uri(action.sign(SIGNATURE_LIFETIME).as_str()).body(body);
        let request = request.map_err(|error| self.failure(key, error))?;
        self.agent.run(request).map_err(|error| self.failure(key, error))
    }

    /// Only the error's code is shown, as the rest may repeat the request's token.
    fn refusal(&self, key: &str, mut response: Response<Body>) -> Failure {
        let text = response.body_mut().read_to_string().unwrap_or_default();
        let code =
            text.split_once("<Code>").and_then(|(_, rest)| rest.split_once('<')).map_or("", |found| found.0);
        let code: String = code.chars().filter(char::is_ascii_alphanumeric).take(64).collect();
        let advice = match response.status() {
            StatusCode::FORBIDDEN => {
                "; check the keys, the region and the clock, and that the keys may list, read and write"
            }
            status if status.is_redirection() => "; check the endpoint and the region",
            _ => "",
        };
        let code = if code.is_empty() { code } else { format!(" ({code})") };
        self.failure(key, format_args!("the host answers {}{code}{advice}", response.status()))
    }

    fn put(
        &self,
        key: &str,
        bytes: &[u8],
        cache_control: &str,
        condition: Option<(&str, &str)>,
    ) -> Result<(), Failure> {
        let mut headers =
            vec![("cache-control", cache_control), ("content-type", "application/octet-stream")];
        headers.extend(condition);
        let response =
            self.send(key, self.bucket.put_object(Some(&self.credentials), key), &headers, bytes)?;
        match response.status() {
            status if status.is_success() => Ok(()),
            StatusCode::PRECONDITION_FAILED | StatusCode::CONFLICT if condition.is_some() => {
                Err(Failure::Data(format!("someone else has just replaced `{key}` in the bucket; try again")))
            }
            _ => Err(self.refusal(key, response)),
        }
    }
}

impl Bucket for S3 {
    fn size(&mut self, key: &str) -> Result<Option<usize>, Failure> {
        let response = self.send(key, self.bucket.head_object(Some(&self.credentials), key), &[], ())?;
        // Whatever else is wrong, the write that follows says why.
        let length =
            response.headers().get(header::CONTENT_LENGTH).filter(|_| response.status().is_success());
        Ok(length.and_then(|length| length.to_str().ok()?.parse().ok()))
    }

    fn read(&mut self, key: &str) -> Result<Option<Object>, Failure> {
        let response = self.send(key, self.bucket.get_object(Some(&self.credentials), key), &[], ())?;
        match response.status() {
            StatusCode::OK => {
                let tag = response.headers().get(header::ETAG).and_then(|tag| tag.to_str().ok());
                let mut object = Object { bytes: Vec::new(), tag: tag.map(str::to_owned) };
                let mut body = response.into_body().into_reader().take(MAX_INDEX_SIZE as u64 + 1);
                body.read_to_end(&mut object.bytes).map_err(|error| self.failure(key, error))?;
                Ok(Some(object))
            }
            StatusCode::NOT_FOUND => Ok(None),
            _ => Err(self.refusal(key, response)),
        }
    }

    fn write(&mut self, key: &str, bytes: &[u8], cache_control: &str) -> Result<(), Failure> {
        self.put(key, bytes, cache_control, None)
    }

    fn swap(
        &mut self,
        key: &str,
        seen: Option<&Object>,
        bytes: &[u8],
        cache_control: &str,
    ) -> Result<(), Failure> {
        let condition =
            seen.map_or(Some(("if-none-match", "*")), |seen| Some(("if-match", seen.tag.as_deref()?)));
        self.put(key, bytes, cache_control, condition)
    }
}
