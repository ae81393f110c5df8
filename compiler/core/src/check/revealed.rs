//! Finds the formulas that would tell a target of rows in a chunk that it does not get.

use std::collections::BTreeSet;

use datac_schema::diagnostic::{Code, Diagnostic};
use datac_schema::expr::{Expr, ExprKind, Ty};
use datac_schema::model::{ChunkId, Guarded, LinkTarget, Schema, TableId, TargetId};

use super::Report;
use crate::rows::Edition;
use crate::select::for_target;
use crate::tables::{placement, rows};

/// `targets` are those that get some row of the table.
pub(super) fn check(report: &mut Report<'_>, table: TableId, targets: &BTreeSet<TargetId>) {
    let (db, schema) = (report.db, report.schema);
    let chunks_of = |table: TableId| {
        let (placement, segments) = (placement(db, table), &rows(db, Edition::plain(table)).segments);
        let len: usize = segments.iter().map(|segment| segment.rows().len()).sum();
        BTreeSet::from_iter((0..len as u32).filter_map(|row| placement.chunk(row)))
    };
    for Guarded { name, expression, field } in schema.guarded(table) {
        let lacking = |chunk: ChunkId| {
            let lacks = |&&target: &&TargetId| {
                schema.gets_field(&schema[target], table, field)
                    && !(schema[chunk].ship && schema[target].chunks.contains(&chunk))
            };
            Some(Vec::from_iter(targets.iter().filter(lacks).copied())).filter(|found| !found.is_empty())
        };
        let leak = expression.root.descendants().find_map(|read| {
            tables_beyond_reach(schema, read).iter().find_map(|&other| {
                chunks_of(other).into_iter().find_map(|chunk| Some((read, other, chunk, lacking(chunk)?)))
            })
        });
        if let Some((read, other, chunk, lacking)) = leak {
            let message = format!(
                "`{}` may read the rows of `{}` in the chunk `{}`, and ships without them",
                name, schema[other].name, schema[chunk].name
            );
            let error = Diagnostic::error(Code::UnshippedReference, expression.span_of(read), message);
            report.add(for_target(schema, error.help("add `reveals: true` if this is meant"), lacking));
        }
    }
}

/// The tables of which this reads rows that need not ship with it. What a `ref` names always does.
fn tables_beyond_reach<'a>(schema: &'a Schema, read: &'a Expr) -> &'a [TableId] {
    match (&read.kind, read.operands.first().map(|operand| &operand.ty)) {
        (ExprKind::Table(table), _) => std::slice::from_ref(table),
        (ExprKind::Field(_), Some(Ty::Link(link)))
            if let LinkTarget::Rows { tables, soft: true, .. } = &schema[*link].to =>
        {
            tables
        }
        _ => &[],
    }
}
