//! Sets of bricks that are joined.

/// A forest of numbered members, from which the last can be removed again. That rules out shortening
/// paths, so the smaller tree always goes under the larger.
#[derive(Debug, Default)]
pub(super) struct Pieces {
    members: Vec<Member>,
    /// The roots that were put under another, in order.
    joined: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Member {
    parent: u32,
    size: u32,
    /// How many joins there were when it was added.
    joins_before: u32,
}

impl Pieces {
    /// The most bytes that a member takes.
    pub const BYTES_EACH: usize = size_of::<Member>() + size_of::<u32>();

    /// `len` members, each a piece of its own.
    pub fn new(len: usize) -> Self {
        let alone = |member| Member { parent: member, size: 1, joins_before: 0 };
        Self { members: (0..len as u32).map(alone).collect(), joined: Vec::new() }
    }

    /// Adds a member as a piece of its own.
    pub fn push(&mut self) -> u32 {
        let member = self.members.len() as u32;
        self.members.push(Member {
            parent: member,
            size: 1,
            joins_before: self.joined.len() as u32,
        });
        member
    }

    /// Removes the last member, and undoes every join since it was added.
    pub fn pop(&mut self) {
        let Some(&Member { joins_before, .. }) = self.members.last() else { return };
        for root in self.joined.drain(joins_before as usize..).rev() {
            let Member { parent, size, .. } = self.members[root as usize];
            self.members[parent as usize].size -= size;
            self.members[root as usize].parent = root;
        }
        self.members.pop();
    }

    /// The member that stands for this one's piece.
    #[inline]
    pub fn root(&self, mut member: u32) -> u32 {
        while self.members[member as usize].parent != member {
            member = self.members[member as usize].parent;
        }
        member
    }

    pub fn join(&mut self, one: u32, other: u32) {
        let (one, other) = (self.root(one), self.root(other));
        if one != other {
            let size = |root: u32| self.members[root as usize].size;
            let (large, small) = if size(one) < size(other) { (other, one) } else { (one, other) };
            self.members[large as usize].size = size(one) + size(other);
            self.members[small as usize].parent = large;
            self.joined.push(small);
        }
    }

    /// How many members this one's piece has.
    pub fn size(&self, member: u32) -> usize {
        self.members[self.root(member) as usize].size as usize
    }

    /// How many pieces there are.
    pub fn count(&self) -> usize {
        self.members.len() - self.joined.len()
    }
}
