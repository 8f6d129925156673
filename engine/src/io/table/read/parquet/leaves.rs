//! The columns that a Parquet schema stores, and how each lies in its field.

use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::Type as Schema;
use smallvec::SmallVec;

use crate::io::table::read::names::axis;

/// A value's position in each of the lists around it, from the outermost.
pub(super) type Place = SmallVec<[usize; 2]>;

/// One step from a row towards a value.
#[derive(Clone)]
enum Step {
    /// Into a field, by its position and its name.
    Member(usize, String),
    /// Into a list.
    Element,
}

pub(super) struct Leaf {
    /// The position of its outermost field.
    pub field: usize,
    /// Whether that field is a map.
    pub is_in_map: bool,
    steps: Vec<Step>,
}

/// In the order of the file's columns.
pub(super) fn all(schema: &Schema) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    for (field, ty) in schema.get_fields().iter().enumerate() {
        let converted = ty.get_basic_info().converted_type();
        let is_in_map = matches!(converted, ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE);
        walk(ty, vec![Step::Member(field, ty.name().into())], &mut |steps| {
            leaves.push(Leaf { field, is_in_map, steps });
        });
    }
    leaves
}

fn walk(ty: &Schema, mut steps: Vec<Step>, found: &mut dyn FnMut(Vec<Step>)) {
    let is_repeated = |ty: &Schema| ty.get_basic_info().repetition() == Repetition::REPEATED;
    steps.extend(is_repeated(ty).then_some(Step::Element));
    if ty.is_primitive() {
        return found(steps);
    }
    match ty.get_fields() {
        [list]
            if ty.get_basic_info().converted_type() != ConvertedType::NONE && is_repeated(list) =>
        {
            // Writers of today wrap an element in a group of its own, and older ones do not.
            let is_element = list.name() == "array" || list.name().ends_with("_tuple");
            match (list.is_group() && !is_element).then(|| list.get_fields()) {
                Some([element]) => walk(element, [steps, vec![Step::Element]].concat(), found),
                _ => walk(list, steps, found),
            }
        }
        members => {
            for (place, member) in members.iter().enumerate() {
                let step = Step::Member(place, member.name().into());
                walk(member, [&steps[..], &[step]].concat(), found);
            }
        }
    }
}

impl Leaf {
    pub fn is_plain(&self) -> bool {
        self.steps.len() == 1
    }

    /// pandas saves its row labels as a column.
    pub fn is_row_label(&self) -> bool {
        self.name(&[], 0).starts_with("__index_level_")
    }

    /// The header of its values at a place, of `width` places in all.
    pub fn name(&self, place: &[usize], width: usize) -> String {
        let (mut name, mut place) = (String::new(), place.iter());
        for step in self.steps.iter().take(if self.is_in_map { 1 } else { usize::MAX }) {
            let is_position = width == 3 && axis(&format!("{name}_x")).is_some();
            name += if name.is_empty() { "" } else { "_" };
            match step {
                Step::Member(_, member) => name += member,
                Step::Element => match place.next().copied().unwrap_or(0) {
                    element @ ..3 if is_position => name += ["x", "y", "z"][element],
                    element => name += &element.to_string(),
                },
            }
        }
        name
    }

    /// A key that sorts values as a row lists them.
    pub fn order(&self, place: &[usize]) -> Vec<usize> {
        let mut place = place.iter();
        let position = |step: &Step| match step {
            Step::Member(position, _) => *position,
            Step::Element => place.next().copied().unwrap_or(0),
        };
        self.steps.iter().map(position).collect()
    }
}
