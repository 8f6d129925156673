//! Where each node, pin and wire is on the screen in this frame.

use std::collections::HashMap;

use eframe::egui::emath::TSTransform;
use eframe::egui::{Pos2, Rect, pos2, vec2};
use pcg_engine::{NodePin, NodeView, PinKind};

use crate::document::{Document, NODE_WIDTH, PIN_PITCH, Pin, TITLE_HEIGHT, Wire, node_size};

/// How near, in points, the pointer must be.
const WIRE_REACH: f32 = 4.0;
const SOCKET_REACH: f32 = 18.0;

pub struct Layout<'a> {
    pub nodes: Vec<Node<'a>>,
    pub wires: Vec<Link<'a>>,
    pub zoom: f32,
}

pub struct Node<'a> {
    pub view: NodeView<'a>,
    pub rect: Rect,
    pub sockets: Vec<Socket>,
}

#[derive(Clone)]
pub struct Socket {
    pub pin: Pin,
    pub kind: PinKind,
    pub is_output: bool,
    pub centre: Pos2,
}

pub struct Link<'a> {
    pub from: NodePin<'a>,
    pub to: NodePin<'a>,
    pub kind: PinKind,
    pub path: Vec<Pos2>,
}

impl<'a> Layout<'a> {
    pub fn new(document: &'a Document, to_screen: TSTransform) -> Self {
        let node = |view: NodeView<'a>| {
            let corner = Pos2::from(document.positions().of(view.id()).to_array());
            let sides = [(false, view.inputs(), 0.0), (true, view.outputs(), NODE_WIDTH)];
            let sockets = sides.into_iter().flat_map(|(is_output, pins, x)| {
                pins.iter().enumerate().map(move |(row, pin)| Socket {
                    pin: (view.id(), pin.name()).into(),
                    kind: pin.kind(),
                    is_output,
                    centre: to_screen
                        * (corner + vec2(x, TITLE_HEIGHT + (row as f32 + 0.6) * PIN_PITCH)),
                })
            });
            let rect = Rect::from_min_size(corner, node_size(view).to_array().into());
            Node { view, rect: to_screen * rect, sockets: sockets.collect() }
        };
        let nodes: Vec<_> = document.graph().nodes().map(node).collect();
        let sockets = nodes.iter().flat_map(|node| node.sockets.iter().map(move |it| (node, it)));
        let sockets: HashMap<_, _> =
            sockets.map(|it| ((it.1.pin.as_pair(), it.1.is_output), it)).collect();
        let zoom = to_screen.scaling;
        let wires = document.graph().connections().filter_map(|(from, to)| {
            let ((_, start), (target, end)) =
                (sockets.get(&(from, true))?, sockets.get(&(to, false))?);
            let path = match end.centre.x < start.centre.x - NODE_WIDTH * zoom {
                true => detour(start.centre, end.centre, target.rect.top() - 8.0 * zoom, zoom),
                false => curve(start.centre, end.centre, zoom),
            };
            Some(Link { from, to, kind: start.kind, path })
        });
        Self { wires: wires.collect(), nodes, zoom }
    }

    /// The place of the nearest wire in reach.
    pub fn wire_at(&self, at: Pos2) -> Option<usize> {
        let distance = |link: &Link| {
            let distances = link.path.windows(2).map(|ends| {
                let span = ends[1] - ends[0];
                let along = ((at - ends[0]).dot(span) / span.length_sq().max(1e-6)).clamp(0.0, 1.0);
                at.distance(ends[0] + span * along)
            });
            distances.fold(f32::INFINITY, f32::min)
        };
        nearest(self.wires.iter().map(distance).zip(0..), WIRE_REACH)
    }

    pub fn socket_at(&self, at: Pos2, is_output: bool) -> Option<&Socket> {
        let sockets = self.nodes.iter().flat_map(|node| &node.sockets);
        let sockets = sockets.filter(|socket| socket.is_output == is_output);
        nearest(sockets.map(|socket| (socket.centre.distance(at), socket)), SOCKET_REACH)
    }
}

impl Link<'_> {
    pub fn wire(&self) -> Wire {
        Wire { from: self.from.into(), to: self.to.into() }
    }
}

fn nearest<T>(distances: impl Iterator<Item = (f32, T)>, reach: f32) -> Option<T> {
    Some(distances.filter(|it| it.0 <= reach).min_by(|a, b| a.0.total_cmp(&b.0))?.1)
}

fn bezier(points: [Pos2; 4], steps: usize) -> impl Iterator<Item = Pos2> {
    (0..=steps).map(move |step| {
        let share = step as f32 / steps as f32;
        let [a, b, c] = [0, 1, 2].map(|first| points[first].lerp(points[first + 1], share));
        a.lerp(b, share).lerp(b.lerp(c, share), share)
    })
}

/// From an output to an input, level at both ends.
pub fn curve(start: Pos2, end: Pos2, zoom: f32) -> Vec<Pos2> {
    let pull = vec2(((end.x - start.x).abs() * 0.5).clamp(18.0 * zoom, 90.0 * zoom), 0.0);
    bezier([start, start + pull, end - pull, end], 20).collect()
}

/// A wire that runs back to the left, along a lane at this height, clear of the nodes below it.
fn detour(start: Pos2, end: Pos2, lane: f32, zoom: f32) -> Vec<Pos2> {
    let pull = vec2(26.0 * zoom, 0.0);
    let [enter, leave] = [start, end].map(|it| pos2(it.x, lane));
    let out = bezier([start, start + pull, enter + pull, enter], 14);
    out.chain(bezier([leave, leave - pull, end - pull, end], 14)).collect()
}
