//! Answers an editor's questions about a project. Places are byte offsets, and no protocol is known here.

mod completion;
mod cursor;
mod expected;
mod hover;
mod json_schema;
mod members;
mod mentions;
mod navigation;
mod offers;
mod project_file;
mod rename;
mod view;

pub use completion::{Completions, complete};
pub use hover::hover;
pub use json_schema::{project_schema, table_schema};
pub use navigation::{definition, references};
pub use offers::{Kind, Offer};
pub use rename::{Renaming, prepare_rename, rename};
pub use view::{Point, View};
