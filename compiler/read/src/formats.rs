//! The one place that says which module reads each source format.

use datac_schema::model::Format;

use crate::Documents;
use crate::csv::Delimiters;
use crate::json::{Json, JsonLines};
use crate::yaml::Yaml;
use crate::yarn::Yarn;

/// A format gives either values that nest, or a grid of cells whose header a table has to find.
#[derive(Clone, Copy)]
pub enum Reader {
    Documents(&'static dyn Documents),
    Delimited(Delimiters),
    Workbook,
}

impl Reader {
    pub fn of(format: Format) -> Self {
        match format {
            Format::Yaml => Self::Documents(&Yaml),
            Format::Json => Self::Documents(&Json),
            Format::JsonLines => Self::Documents(&JsonLines),
            Format::Yarn => Self::Documents(&Yarn),
            Format::Csv => Self::Delimited(Delimiters::COMMA_FIRST),
            Format::Tsv => Self::Delimited(Delimiters::TAB_FIRST),
            Format::Xlsx | Format::Xls | Format::Ods => Self::Workbook,
        }
    }
}
