//! The MCP server on standard input and output.

use std::{io, sync::Arc};

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};
use tapproof_protocol::{Cancel, Code, Image, Result};
use tokio::sync::mpsc;

use crate::Tool;

/// Carries out the words of a command. Calls run side by side, each on its own thread.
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

struct Server {
    tools: Vec<Tool>,
    instructions: String,
    backend: Arc<dyn Backend>,
}

/// Serves until the client closes standard input.
pub fn serve(tools: Vec<Tool>, instructions: &str, backend: Arc<dyn Backend>) -> io::Result<()> {
    let handler = Server { tools, instructions: instructions.into(), backend };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let running = handler.serve(rmcp::transport::stdio()).await.map_err(io::Error::other)?;
        running.waiting().await.map(drop).map_err(io::Error::other)
    });
    // This drops the calls in progress, which cancels them; a run then needs a moment to write its report.
    runtime.shutdown_timeout(std::time::Duration::from_secs(30));
    served
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.raise();
    }
}

impl Server {
    async fn run(&self, words: Vec<String>, context: &RequestContext<RoleServer>) -> Result<Answer> {
        let (progress, mut reports) = mpsc::unbounded_channel();
        let cancel = CancelOnDrop(Cancel::default());
        let (backend, work) = (self.backend.clone(), Work { cancel: cancel.0.clone(), progress });
        let mut call = tokio::task::spawn_blocking(move || backend.call(words, &work));
        let mut count = 0.0;
        loop {
            tokio::select! {
                biased;
                () = context.ct.cancelled() => return Err(Code::Cancelled.error("the call was cancelled")),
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
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> impl Future<Output = Result<ListToolsResult, ErrorData>> {
        let listed =
            |tool: &Tool| model::Tool::new(tool.name.clone(), tool.description.clone(), tool.schema());
        std::future::ready(Ok(ListToolsResult::with_all_items(self.tools.iter().map(listed).collect())))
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
            Ok(words) => self.run(words, &context).await,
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
        let blocks = Some(text)
            .filter(|text| !text.is_empty())
            .map(ContentBlock::text)
            .into_iter()
            .chain(image)
            .collect();
        Ok(if failed { CallToolResult::error(blocks) } else { CallToolResult::success(blocks) }.into())
    }
}
