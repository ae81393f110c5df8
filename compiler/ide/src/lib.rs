//! Answers an editor's questions about a project. Places are byte offsets, and no protocol is known here.

mod json_schema;
mod view;

mod cursor;
mod mentions;

mod expected;
mod offers;

mod project_file;

mod completion;
mod hover;
mod navigation;

mod rename;

pub use completion::{Completions, complete};
pub use hover::hover;
pub use json_schema::{project_schema, table_schema};
pub use navigation::{definition, references};
pub use offers::{Kind, Offer};
pub use rename::{Renaming, prepare_rename, rename};
pub use view::{Point, View};
