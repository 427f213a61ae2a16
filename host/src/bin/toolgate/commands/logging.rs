//! The service's own log, on standard error.

use tracing::level_filters::LevelFilter;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

/// If whoever reads the log falls further behind, lines are dropped, and no decision waits.
const MOST_UNWRITTEN_LINES: usize = 8192;

#[derive(clap::Args)]
pub struct Logging {
    /// How much to log: off, error, warn, info or debug
    #[arg(long, env = "TOOLGATE_LOG_LEVEL", default_value = "info", value_name = "LEVEL")]
    log_level: LevelFilter,
    /// The form of each line
    #[arg(long, env = "TOOLGATE_LOG_FORMAT", value_name = "FORMAT")]
    #[arg(default_value = "text", ignore_case = true)]
    log_format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Logging {
    /// The last lines are written when the result is dropped.
    pub fn start(&self) -> WorkerGuard {
        let builder = NonBlockingBuilder::default().buffered_lines_limit(MOST_UNWRITTEN_LINES);
        let (writer, guard) = builder.finish(std::io::stderr());
        let lines = fmt::layer().with_writer(writer).with_target(false);
        let lines = match self.log_format {
            Format::Text => lines.boxed(),
            Format::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
        };
        // A library's own events could quote a header.
        let own = Targets::new().with_target(env!("CARGO_CRATE_NAME"), self.log_level);
        tracing_subscriber::registry().with(own).with(lines).init();
        guard
    }
}
