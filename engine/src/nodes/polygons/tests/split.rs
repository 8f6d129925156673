use super::*;

fn square() -> Geometry {
    outlines(&[rectangle(0.0, 0.0, 4.0, 4.0)])
}

fn cutters(text: &str) -> GeometryBuilder {
    polylines(&parse(text), false)
}

#[test]
fn cuts_leave_a_gap_or_only_part_the_pieces() {
    for (lines, kerf, expected) in [
        ("2,-1 2,5", 0.5, "0,0 1.75,0 1.75,4 0,4; 2.25,0 4,0 4,4 2.25,4"),
        ("2,2 2,4", 0.5, "0,0 4,0 4,4 2.25,4 2.25,1.75 1.75,1.75 1.75,4 0,4"),
        ("2,-1 2,5", 0.00005, "0,0 4,0 4,4 0,4"),
        ("2,0 2,2", 0.0, "0,0 4,0 4,4 0,4"),
        ("0,0 4,4", 0.0, "0,0 4,0 4,4; 0,0 4,4 0,4"),
        ("2,0 2,4; 2,2 4,2", 0.0, "0,0 2,0 2,4 0,4; 2,0 4,0 4,2 2,2; 2,2 4,2 4,4 2,4"),
        ("1,1 3,1 3,3 1,3 1,1", 0.0, "0,0 4,0 4,4 0,4; 1,1 1,3 3,3 3,1; 1,1 3,1 3,3 1,3"),
    ] {
        let pieces = split(square(), cutters(lines).build().unwrap()).param("kerf", kerf);
        assert_eq!(rings(&pieces.geometry()), parse(expected), "{lines} at {kerf}");
    }
}

#[test]
fn one_slit_to_a_hole_leaves_no_trace_and_two_part_the_ring() {
    let cut = |lines| split(frame(), cutters(lines).build().unwrap()).param("kerf", 0).geometry();
    assert_eq!(rings(&cut("2,0 2,1")), rings(&frame()));
    assert_eq!(column::<i32>(&cut("2,0 2,4"), "holeOf"), [-1, -1]);
}

#[test]
fn the_lobe_of_a_hole_is_cut_even_beyond_the_outline() {
    let polygon = with_column(&parse("0,0 4,0 4,4 0,4; 10,-1 16,2 16,-2 10,1"), "holeOf", [-1, 0]);
    let pieces = split(polygon, cutters("11,-5 11,5").build().unwrap()).param("kerf", 0);
    let expected = "0,0 4,0 4,4 0,4; 10,-1 11,-0.5 11,0.5 10,1; 11,-0.5 12,0 11,0.5";
    assert_eq!(rings(&pieces.geometry()), parse(expected));
}

#[test]
fn a_polygon_cutter_closes_itself() {
    let loop_ = cutters("1,1 3,1 3,3").polygons([[0, 1, 2]]).build().unwrap();
    let pieces = split(square(), loop_).param("kerf", 0).geometry();
    assert_eq!(column::<i32>(&pieces, "holeOf"), [-1, 0, -1]);
}

#[test]
fn each_polygon_meets_only_its_own_cutters_and_hands_on_its_attributes() {
    let rings = parse("1,1 2,1 2,2; 0,0 4,0 4,4 0,4; 0,0 4,0 4,4 0,4");
    let polygons = polylines(&rings, true)
        .attribute(Domain::Primitive, "lot", [0.5_f32, 5.0, 6.0])
        .attribute(Domain::Primitive, "holeOf", [2, -1, -1]);
    let lines = cutters("3,-1 3,5; -1,3 5,3; 0,0 4,4")
        .attribute(Domain::Primitive, "lot", [6, 5, 9])
        .attribute(Domain::Primitive, "width", [[0.0_f32, 9.0], [1.0, 9.0], [1.0, 9.0]]);
    let pieces = split(polygons.build().unwrap(), lines.build().unwrap())
        .param("groupAttr", "lot")
        .field("kerf", "attribute(\"width\", 2)")
        .geometry();
    assert_eq!(names(&pieces, Domain::Primitive), ["primtype", "holeOf", "lot"]);
    assert_eq!(column::<f32>(&pieces, "lot"), [5.0, 5.0, 6.0, 6.0, 6.0]);
    assert_eq!(column::<i32>(&pieces, "holeOf"), [-1, -1, -1, 2, -1]);
    assert_eq!(area(&pieces), 12.0 + 15.5);
}

#[test]
fn many_long_slanted_cutters_each_part_the_polygon() {
    let line = |at| vec![[at as f32 / 128.0 - 4.0, 0.0], [at as f32 / 128.0, 4.0]];
    let lines = polylines(&(1..1024).map(line).collect::<Vec<_>>(), false).build().unwrap();
    let pieces = split(square(), lines).param("kerf", 0).geometry();
    assert_eq!((pieces.primitives().len(), area(&pieces)), (1024, 16.0));
}

#[test]
fn what_cannot_be_cut_is_refused() {
    let cut = |polygons| split(polygons, cutters("0,0 4,4").build().unwrap());
    assert_refuses(cut(square()).param("kerf", -1), "0 or more");
    assert_refuses(cut(square()).field("kerf", "index() - 1"), "on primitive 0");
    let three = vec![rectangle(0.0, 0.0, 4.0, 4.0); 3];
    assert_refuses(cut(with_column(&three, "holeOf", [-1, 0, 1])), "a hole itself");
    assert_refuses(cut(with_column(&parse("0,0 1,1; 0,0 1,0 1,1"), "holeOf", [-1, 0])), "no ring");
}
