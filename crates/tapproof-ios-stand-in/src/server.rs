//! `idb.CompanionService` on a Unix socket. Messages stay bytes, so that tests can compare them.

use std::{
    convert::Infallible,
    fs,
    future::pending,
    os::fd::AsFd,
    path::Path,
    task::{Context, Poll},
    time::Duration,
};

use prost::bytes::{Buf, BufMut};
use tokio::{net::UnixListener, runtime::Runtime};
use tonic::{
    Request, Response, Status, Streaming,
    body::Body,
    codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder},
    codegen::{
        BoxFuture, Service, http,
        tokio_stream::{StreamExt, wrappers::UnixListenerStream},
    },
    server::{ClientStreamingService, Grpc},
    transport::Server,
};

use crate::{Call, Fault, Shared};

/// Dropping the result closes the socket, as the end of a process does.
pub fn start(state: Shared, socket: &Path) -> Runtime {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let runtime = runtime.expect("threads for the server");
    let _ = fs::remove_file(socket);
    let listener = runtime.block_on(async { UnixListener::bind(socket) }).expect("the socket binds");
    let (mac, socket) = (state.clone(), socket.to_owned());
    let clients = UnixListenerStream::new(listener).map(move |client| {
        let client = client?;
        mac.lock().connections.push((socket.clone(), client.as_fd().try_clone_to_owned()?.into()));
        std::io::Result::Ok(client)
    });
    runtime.spawn(Server::builder().serve_with_incoming(Companion(state), clients));
    runtime
}

#[derive(Clone)]
struct Companion(Shared);

impl Service<http::Request<Body>> for Companion {
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<Self::Response, Infallible>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        let name = request.uri().path().strip_prefix("/idb.CompanionService/").unwrap_or_default();
        let method = Method(self.0.clone(), name.into());
        Box::pin(async move { Ok(Grpc::new(Bytes).client_streaming(method, request).await) })
    }
}

struct Method(Shared, String);

impl ClientStreamingService<Vec<u8>> for Method {
    type Response = Vec<u8>;
    type Future = BoxFuture<Response<Vec<u8>>, Status>;

    fn call(&mut self, request: Request<Streaming<Vec<u8>>>) -> Self::Future {
        let (state, mut call) = (self.0.clone(), Call { method: self.1.clone(), messages: Vec::new() });
        Box::pin(async move {
            let mut stream = request.into_inner();
            while let Some(message) = stream.message().await? {
                call.messages.push(message);
            }
            while state.lock().has(Fault::Stalled) {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            let input = call.method == "hid";
            let answer = state.lock().answer(call)?;
            if input {
                // An input takes effect a moment before its call ends.
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            match answer {
                Some(reply) => Ok(Response::new(reply())),
                None => pending().await,
            }
        })
    }
}

struct Bytes;

impl Codec for Bytes {
    type Encode = Vec<u8>;
    type Decode = Vec<u8>;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Bytes {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, message: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&message);
        Ok(())
    }
}

impl Decoder for Bytes {
    type Item = Vec<u8>;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Vec<u8>>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining()).into()))
    }
}
