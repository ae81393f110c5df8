//! Keeps a rule's cost in step with its table: what is the same for every row is worked out once, and a
//! search by equality becomes a lookup.

use super::{Expr, ExprKind, LoopKind, Operator, Probe};

/// `caches` counts the caches handed out so far.
pub(super) fn optimize(expr: &mut Expr, caches: &mut usize) {
    let mut next_cache = || std::mem::replace(caches, *caches + 1);
    if let ExprKind::Loop(bound) = &mut expr.kind
        && let [collection, test, ..] = expr.operands.as_slice()
        && collection.locals == 0
        && !bound.has_two_locals
        && bound.kind != LoopKind::SortBy
        && (bound.kind != LoopKind::Map || expr.operands.len() == 3)
        && let Some((key, wanted)) = equality(test, 1 << bound.local, bound.kind == LoopKind::All)
    {
        bound.probe = Some(Box::new(Probe { cache: next_cache(), key: key.clone(), wanted: wanted.clone() }));
    }
    let is_costly =
        matches!(expr.kind, ExprKind::Loop(_) | ExprKind::List | ExprKind::Map | ExprKind::Call(_));
    let cache = (is_costly && expr.locals == 0).then(next_cache);
    expr.operands.iter_mut().for_each(|operand| optimize(operand, caches));
    if let Some(cache) = cache {
        *expr = Expr::new(ExprKind::Cached(cache), vec![expr.clone()], expr.ty.clone(), expr.range.clone());
    }
}

/// Finds `key == wanted` among the terms that must all hold, or for `all`, `key != wanted` among the terms
/// that excuse an element. `key` reads the element alone and `wanted` does not read it.
fn equality(test: &Expr, element: u32, negated: bool) -> Option<(&Expr, &Expr)> {
    let (joiner, comparison) =
        if negated { (Operator::Or, Operator::NotEqual) } else { (Operator::And, Operator::Equal) };
    let (ExprKind::Binary(operator), [left, right]) = (&test.kind, test.operands.as_slice()) else {
        return None;
    };
    if *operator == joiner {
        let found =
            [equality(left, element, negated), equality(right, element, negated)].into_iter().flatten();
        // A value that varies by row narrows the search more than a constant does.
        return found.min_by_key(|(_, wanted)| wanted.locals == 0);
    }
    let mut sides = [(left, right), (right, left)].into_iter().filter(|_| *operator == comparison);
    sides.find(|(key, wanted)| key.locals == element && wanted.locals & element == 0)
}
