//! The MCP server on standard input and output.

use std::{io, process, sync::Arc, time::Duration};

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
        ToolAnnotations,
    },
    service::{RequestContext, ServerInitializeError},
};
use tapproof_protocol::{Cancel, Code, Image, Result};
use tokio::{
    sync::{Mutex, Semaphore, mpsc},
    time::timeout,
};

use crate::{Nature, Tool};

/// Carries out the words of a command. Each call has its own thread; [`Nature`] says which overlap.
pub trait Backend: Send + Sync + 'static {
    fn call(&self, words: Vec<String>, work: &Work) -> Result<Answer>;
}

#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub text: String,
    pub image: Option<Image>,
    /// The command ran, and its result is bad news.
    pub failed: bool,
}

/// One call's line to its client.
#[derive(Clone, Debug)]
pub struct Work {
    /// Raised when the client cancels the call or goes away.
    pub cancel: Cancel,
    progress: mpsc::UnboundedSender<String>,
}

impl Work {
    pub fn report(&self, progress: String) {
        let _ = self.progress.send(progress);
    }
}

/// Calls beyond this many wait for one to end.
const CALLS_AT_ONCE: u32 = 32;
/// How long cancelled runs get for their teardown and reports when the server ends.
const WINDING_UP: Duration = Duration::from_secs(30);
const INTERRUPTED: i32 = 130;

struct Server {
    tools: Vec<Tool>,
    instructions: String,
    backend: Arc<dyn Backend>,
    /// A model that sends `fill`, `tap` and `snapshot` together means them in that order. The lock is fair.
    turn: Arc<Mutex<()>>,
    places: Arc<Semaphore>,
}

/// Serves until the client closes standard input, or sends a signal to end.
pub fn serve(tools: Vec<Tool>, instructions: &str, backend: Arc<dyn Backend>) -> io::Result<()> {
    let places = Arc::new(Semaphore::new(CALLS_AT_ONCE as usize));
    let instructions = instructions.into();
    let handler = Server { tools, instructions, backend, turn: Arc::default(), places: places.clone() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let running = match handler.serve(rmcp::transport::stdio()).await {
            Ok(running) => running,
            // A client may only ask what the server is, and go.
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(error) => return Err(io::Error::other(error)),
        };
        // Clients send SIGTERM soon after they close the input, which would end a run without its teardown.
        let mut stop = Some(running.cancellation_token());
        let _ = ctrlc::set_handler(move || match stop.take() {
            Some(stop) => stop.cancel(),
            None => process::exit(INTERRUPTED),
        });
        let ended = running.waiting().await.map(drop).map_err(io::Error::other);
        let _ = timeout(WINDING_UP, places.acquire_many(CALLS_AT_ONCE)).await;
        ended
    });
    // The thread that reads standard input cannot be woken.
    runtime.shutdown_background();
    served
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.raise();
    }
}

impl Server {
    /// Dropping the future cancels the call.
    async fn run(
        &self,
        tool: &Tool,
        words: Vec<String>,
        context: &RequestContext<RoleServer>,
    ) -> Result<Answer> {
        let turn = self.turn.clone().lock_owned().await;
        let held =
            (self.places.clone().acquire_owned().await, (tool.nature == Nature::Operates).then_some(turn));
        let (progress, mut reports) = mpsc::unbounded_channel();
        let cancel = CancelOnDrop(Cancel::default());
        let (backend, work) = (self.backend.clone(), Work { cancel: cancel.0.clone(), progress });
        let mut call = tokio::task::spawn_blocking(move || {
            let _held = held;
            backend.call(words, &work)
        });
        let mut count = 0.0;
        loop {
            tokio::select! {
                biased;
                Some(message) = reports.recv() => if let Some(token) = context.meta.get_progress_token() {
                    count += 1.0;
                    let _ = context.peer.notify_progress(ProgressNotificationParam::new(token, count).with_message(message)).await;
                },
                answer = &mut call => return answer.unwrap_or_else(|error| Err(Code::Internal.error(error.to_string()))),
            }
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tapproof", env!("CARGO_PKG_VERSION")))
            .with_instructions(&self.instructions)
    }

    fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> impl Future<Output = Result<ListToolsResult, ErrorData>> {
        let listed = |tool: &Tool| {
            let mut listed = model::Tool::new(tool.name.clone(), tool.description.clone(), tool.schema());
            listed.annotations =
                (tool.nature == Nature::Reads).then(|| ToolAnnotations::new().read_only(true));
            listed
        };
        std::future::ready(match page.and_then(|page| page.cursor).filter(|cursor| !cursor.is_empty()) {
            Some(_) => Err(ErrorData::invalid_params("the list has one page, and no cursor", None)),
            None => Ok(ListToolsResult::with_all_items(self.tools.iter().map(listed).collect())),
        })
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(format!("there is no tool {:?}", request.name), None));
        };
        let answer = match tool.words(&request.arguments.unwrap_or_default()) {
            Ok(words) => (context.ct.run_until_cancelled(self.run(tool, words, &context)).await)
                .unwrap_or_else(|| Err(Code::Cancelled.error("the call was cancelled"))),
            Err(error) => Err(error),
        };
        let Answer { text, image, failed } = answer.unwrap_or_else(|error| {
            // The usual advice for bad usage is `--help`, which a tool does not have.
            let error = if error.next_action == Code::BadUsage.next_action() {
                tool.refusal(&error.message)
            } else {
                error
            };
            Answer { text: error.explained(), image: None, failed: true }
        });
        let image = image.map(|image| ContentBlock::image(image.base64(), image.format.media_type()));
        let text = Some(text).filter(|text| !text.is_empty()).map(ContentBlock::text);
        let blocks = image.into_iter().chain(text).collect();
        Ok(if failed { CallToolResult::error(blocks) } else { CallToolResult::success(blocks) }.into())
    }
}
