//! Blocking gRPC calls to the runtime, each with a deadline, and what their failures mean.

use std::{
    error::Error as _,
    path::Path,
    sync::{LazyLock, mpsc},
    time::Duration,
};

use prost::Message;
use tapproof_protocol::{Code, Deadline, Error, Result};
use tapproof_screen::text::shorten;
use tokio::runtime::{Builder, Runtime};
use tonic::{
    Request, Response, Status,
    client::Grpc,
    codegen::{http::uri::PathAndQuery, tokio_stream},
    transport::{Channel, Endpoint},
};
use tonic_prost::ProstCodec;

use crate::{
    companion::{self, Loss, NAME},
    document::Document,
    simctl::Simctl,
    wire::{Empty, HidEvent, InfoRequest, InfoResponse},
};

/// An iPad's PNG is several times gRPC's usual limit of 4 MiB.
const LARGEST_REPLY: usize = 64 << 20;
/// The runtime gives up on a read after 10 s by itself.
const LONGEST_READ: Duration = Duration::from_secs(15);
/// A call that was given less time than this does not show that the runtime hangs.
const FAIR_WAIT: Duration = Duration::from_secs(2);

static EXECUTOR: LazyLock<Runtime> = LazyLock::new(|| {
    let executor = Builder::new_multi_thread().worker_threads(1).thread_name("idb").enable_all().build();
    executor.expect("a thread can be started")
});

#[derive(Clone)]
pub struct Client {
    channel: Channel,
    simctl: Simctl,
    loss: Loss,
}

impl Client {
    pub fn new(socket: &Path, simctl: Simctl, loss: Loss) -> Result<Self> {
        let endpoint = Endpoint::from_shared(format!("unix://{}", socket.display()))
            .map_err(|error| Code::Internal.error(format!("{}: {error}", socket.display())))?;
        let _context = EXECUTOR.enter();
        Ok(Self { channel: endpoint.connect_lazy(), simctl, loss })
    }

    pub fn alive(&self) -> Result<()> {
        self.loss.get().cloned().map_or(Ok(()), Err)
    }

    pub fn document(&self, request: InfoRequest, deadline: Deadline) -> Result<Document> {
        let reply: InfoResponse = self.call("accessibility_info", request, deadline.within(LONGEST_READ))?;
        Document::parse(&reply.json)
    }

    /// One call a gesture: the runtime serves one `hid` call at a time, and an open one blocks all others.
    pub fn hid(&self, events: Vec<HidEvent>, deadline: Deadline) -> Result<()> {
        self.stream("hid", events, deadline).map(|Empty {}| ())
    }

    pub fn call<Q, R>(&self, method: &'static str, request: Q, deadline: Deadline) -> Result<R>
    where
        Q: Message + 'static,
        R: Message + Default + 'static,
    {
        self.stream(method, vec![request], deadline)
    }

    fn stream<Q, R>(&self, method: &'static str, requests: Vec<Q>, deadline: Deadline) -> Result<R>
    where
        Q: Message + 'static,
        R: Message + Default + 'static,
    {
        self.alive()?;
        let (channel, allowed) = (self.channel.clone(), deadline.remaining());
        let (reply, replied) = mpsc::channel();
        let task = EXECUTOR.spawn(async move { drop(reply.send(exchange(channel, method, requests).await)) });
        let outcome = replied.recv_timeout(allowed);
        task.abort();
        match outcome {
            Ok(outcome) => outcome.map_err(|status| self.explain(method, &status, deadline)),
            Err(_) => Err(self.alive().err().unwrap_or_else(|| {
                let code = if allowed < FAIR_WAIT { Code::Timeout } else { Code::TargetStale };
                code.error(format!("{NAME} did not answer `{method}` within {} ms", allowed.as_millis()))
            })),
        }
    }

    /// Nearly every failure is status INTERNAL with a sentence.
    fn explain(&self, method: &str, status: &Status, deadline: Deadline) -> Error {
        let said = shorten(status.message(), 400);
        let broken = status.source().is_some()
            || matches!(status.code(), tonic::Code::Unavailable | tonic::Code::Cancelled);
        if broken {
            companion::lost(&self.simctl, &format!("lost its connection: {said}"), deadline)
        } else if said.contains("not booted") {
            self.simctl.offline()
        } else if status.code() == tonic::Code::OutOfRange {
            Code::TooLarge.error(format!("{NAME}'s reply is too large: {said}"))
        } else if method == "accessibility_info" && !FINAL.iter().any(|cause| said.contains(cause)) {
            Code::TreeUnreadable.error(format!("the screen could not be read: {said}"))
        } else {
            Code::RuntimeFailed.error(format!("{NAME} failed in `{method}`: {said}"))
        }
    }
}

/// `None` for an optional call that failed by itself, and not for want of a connection or of time.
pub fn if_readable<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.code, Code::TreeUnreadable | Code::RuntimeFailed) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Said when the reader that runs inside the Simulator was not installed with the runtime.
pub const NO_READER: &str = "guest binary was not found";
/// Failures of a read that another read will not cure.
const FINAL: [&str; 2] = [NO_READER, "SpringBoard is not running"];

/// A unary call is a stream of one on the wire.
async fn exchange<Q, R>(channel: Channel, method: &str, requests: Vec<Q>) -> Result<R, Status>
where
    Q: Message + 'static,
    R: Message + Default + 'static,
{
    let mut grpc = Grpc::new(channel).max_decoding_message_size(LARGEST_REPLY);
    grpc.ready().await.map_err(|error| Status::unavailable(error.to_string()))?;
    let path =
        PathAndQuery::try_from(format!("/idb.CompanionService/{method}")).expect("method names are plain");
    let requests = Request::new(tokio_stream::iter(requests));
    grpc.client_streaming(requests, path, ProstCodec::default()).await.map(Response::into_inner)
}
