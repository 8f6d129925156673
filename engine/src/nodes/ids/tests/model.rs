//! Random edits, against applying each row in turn to a list.

use pcg_kernels::hash::combine;

use super::*;
use crate::Domain;
use crate::nodes::trial::rounds;

const SIDE: u32 = 16;
const INHERIT_DISTANCE: f32 = 6.0;
const SPECIES: [&str; 3] = ["", "oak", "fir"];

#[derive(Clone, Debug, PartialEq, PartialOrd)]
struct Thing {
    id: Id,
    position: [f32; 3],
    species: String,
    size: f32,
}

/// Its empty cells are NaN and `""`.
type Row = (&'static str, Thing);

fn things(points: &Geometry) -> Vec<Thing> {
    let (ids, positions, species) = (ids(points), positions(points), texts(points, "species"));
    let thing = |(i, size): (usize, f32)| Thing {
        id: ids[i],
        position: positions[i].into(),
        species: species[i].into(),
        size,
    };
    points.points().iter("size").unwrap().enumerate().map(thing).collect()
}

fn cloud(things: &[Thing]) -> crate::GeometryBuilder {
    Geometry::builder(things.iter().map(|it| it.position.into()))
        .text_attribute(Domain::Point, "species", things.iter().map(|it| &it.species))
        .attribute(Domain::Point, "size", things.iter().map(|it| it.size))
}

fn sorted(mut things: Vec<Thing>) -> Vec<Thing> {
    things.sort_by(|a, b| a.partial_cmp(b).unwrap());
    things
}

/// What is left of one id, and the numbers of its rows that match nothing.
fn outcome(id: Id, made: &[Thing], rows: &[Row]) -> (Option<Thing>, Vec<usize>) {
    let original = made.iter().find(|it| it.id == id);
    let blank = Thing { id, position: [0.0; 3], species: String::new(), size: 0.0 };
    let own: Vec<_> = (1..).zip(rows).filter(|(_, (_, row))| row.id == id).collect();
    let (mut exists, mut is_removed) = (original.is_some(), false);
    let (mut since, mut unmatched) = (Vec::new(), Vec::new());
    for (place, &(number, (op, row))) in own.iter().enumerate() {
        // A thing that ends up pinned has all its values, whether or not the graph makes it.
        let later = || own[place..].iter().map(|(_, (op, _))| *op);
        let ends_pinned = later().all(|op| op != "remove") && later().any(|op| op != "replace");
        let is_idle = match *op {
            "remove" => !exists,
            "replace" => is_removed || !(exists || ends_pinned),
            _ => false,
        };
        unmatched.extend(is_idle.then_some(number));
        match *op {
            "remove" => (exists, is_removed, since) = (false, true, Vec::new()),
            "replace" if is_idle => {}
            _ => {
                (exists, is_removed) = (true, false);
                since.push((*op, row));
            }
        }
    }
    let edited = |mut thing: Thing| {
        for &(op, row) in &since {
            for axis in (0..3).filter(|&axis| op != "replace" && !row.position[axis].is_nan()) {
                thing.position[axis] = row.position[axis];
            }
            thing.species =
                if row.species.is_empty() { thing.species } else { row.species.clone() };
            thing.size = if row.size.is_nan() { thing.size } else { row.size };
        }
        thing
    };
    let is_near = |it: &&Thing| {
        Vec3::from(edited((*it).clone()).position).distance(it.position.into()) <= INHERIT_DISTANCE
    };
    (exists.then(|| edited(original.filter(is_near).unwrap_or(&blank).clone())), unmatched)
}

#[test]
fn edits_agree_with_a_model_however_the_ground_is_divided() {
    for round in 0..rounds() * 20 {
        let mut count = 0;
        let mut draw = |bound: u32| {
            count += 1;
            combine(&[round, count]) % bound
        };
        let mut thing = |id: Id| Thing {
            id,
            position: [SIDE, 4, SIDE].map(|bound| draw(bound) as f32),
            species: SPECIES[draw(3) as usize].into(),
            size: draw(9) as f32,
        };
        let drafts: Vec<_> = (0..round as u64 % 13).map(|it| thing(it.into())).collect();
        let seeds = 0..drafts.len() as u32;
        let points =
            identified(cloud(&drafts).attribute(Domain::Point, "seed", seeds).build().unwrap());
        let all_ids = [ids(&points), vec![1.into(), 2.into()]].concat();
        let drafts: Vec<_> = (0..round % 17).map(|_| thing(0.into())).collect();
        let row = |mut row: Thing| {
            row.id = all_ids[draw(all_ids.len() as u32) as usize];
            row.position[1] = if draw(2) == 0 { f32::NAN } else { row.position[1] };
            row.size = if draw(2) == 0 { f32::NAN } else { row.size };
            (["remove", "move", "replace", "add"][draw(4) as usize], row)
        };
        let rows: Vec<Row> = drafts.into_iter().map(row).collect();
        let table = cloud(&rows.iter().map(|it| it.1.clone()).collect::<Vec<_>>())
            .text_attribute(Domain::Point, "op", rows.iter().map(|it| it.0))
            .text_attribute(Domain::Point, "id", rows.iter().map(|it| it.1.id.to_string()));
        let node = Trial::of("applyEdits").input("edits", table.build().unwrap());
        let node = node.param("inheritDistance", f64::from(INHERIT_DISTANCE));

        let made = things(&points);
        let (left, unmatched): (Vec<_>, Vec<_>) =
            all_ids.iter().map(|&id| outcome(id, &made, &rows)).unzip();
        let expected = sorted(left.into_iter().flatten().collect());
        let cooked = node.clone().input("in", points.clone()).cook().unwrap();
        assert_eq!(sorted(things(cooked.geometry("out").unwrap())), expected, "round {round}");
        let warning = cooked.warnings().iter().find(|it| it.code() == "unmatched-edit");
        for (number, (_, row)) in (1..).zip(&rows) {
            let is_named =
                warning.is_some_and(|it| it.message().contains(&format!(" {number} ({})", row.id)));
            assert_eq!(
                is_named,
                unmatched.concat().contains(&number),
                "round {round}, row {number}"
            );
        }

        let cuts = [(); 2].map(|()| [0.0, draw(SIDE).into(), SIDE.into()]);
        let cell = |cell: usize| {
            let [min, max] = [0, 1]
                .map(|end| [cuts[0][cell % 2 + end], [-1e30, 1e30][end], cuts[1][cell / 2 + end]]);
            let halo = f64::from(INHERIT_DISTANCE);
            let seen = Trial::of("filterByBounds").input("in", points.clone());
            let seen = seen
                .param("boundsMin", min.map(|it| it - halo))
                .param("boundsMax", max.map(|it| it + halo));
            let node = node.clone().param("boundsMin", min).param("boundsMax", max);
            things(&node.input("in", seen.geometry()).geometry())
        };
        assert_eq!(sorted((0..4).flat_map(cell).collect()), expected, "round {round}");
    }
}
