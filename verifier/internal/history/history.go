// Package history reads what commits held of each corpus: its settings and its
// entries, wherever the corpus lay at the time.
//
// It judges nothing. It never reads a fixture, because an entry's pin stands for
// the bytes, and it reads no file at all of a commit that left the corpora alone.
package history

import (
	"context"
	"maps"
	"slices"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/verifier/internal/git"
)

// State is a corpus's settings at a commit.
type State struct {
	Commit   string
	Settings *manifest.Settings
	// Merged says that the commit is a merge's other parent, off the main line.
	Merged bool
	// Dir is where the corpus lay.
	Dir   string
	order int
}

// Sighting is the first commit at which an entry had some content.
type Sighting struct {
	State
	Entry *manifest.Entry
}

// Past is all that a span of history held of one corpus, oldest first.
type Past struct {
	// States start when the corpus got its first entry. Until then its settings
	// checked nothing.
	States   []State
	Fixtures map[string][]Sighting
	// Landed holds the entries at the end of the span.
	Landed map[string]*manifest.Entry
}

// History is the past of the corpora of a [Tree].
type History struct {
	// Of has a key for each corpus of the tree, and for each that was moved out of
	// its scopes.
	Of map[string]*Past
	// Lost holds the corpora that the tree lacks, by the last folder of each.
	Lost map[string]*Past
	// Left holds the folders that a corpus was moved away from.
	Left map[string]bool
	// Damaged says that a file does not parse at the end of the span. What it held
	// before is known only if the span goes back that far.
	Damaged bool
}

// Tree describes the working tree. Folders are relative to the repository's top,
// which is ".", and use forward slashes.
type Tree struct {
	// Scopes are the folders that were searched for corpora.
	Scopes []string
	// IDs has the id of each corpus that was found, by its folder. The id is empty
	// where the settings do not parse.
	IDs map[string]string
	// Everywhere returns the same for the whole tree. It is called only if a
	// corpus has moved or is lost.
	Everywhere func() map[string]string
}

// Reader reads spans of one repository, and parses each stored file once.
type Reader struct {
	repo     *git.Repo
	settings map[string]*manifest.Settings // by blob; nil if it does not parse
	entries  map[string]*manifest.Entry
	listings map[string][]git.Change // every settings file, by commit
}

// NewReader returns a reader of the repository.
func NewReader(repo *git.Repo) *Reader {
	return &Reader{repo, map[string]*manifest.Settings{}, map[string]*manifest.Entry{}, map[string][]git.Change{}}
}

// Read returns what the span held of the tree's corpora.
//
// Which folders to watch is known only afterwards: a corpus may have lain
// elsewhere. So it reads again until no new folder turns up, which is once for
// corpora that never moved.
func (r *Reader) Read(ctx context.Context, span Span, tree Tree) (*History, error) {
	tree.IDs = maps.Clone(tree.IDs)
	watched := map[string]bool{}
	for dir := range tree.IDs {
		watched[dir] = true
	}
	for {
		p, err := r.replay(ctx, span, tree, watched)
		if err != nil {
			return nil, err
		}
		dirs, err := r.origins(ctx, span, p)
		if err != nil {
			return nil, err
		}
		for _, l := range p.lives {
			dirs = append(dirs, l.dir)
			for _, heir := range p.heirs(l) {
				if _, known := tree.IDs[heir]; !known {
					tree.IDs[heir], dirs = tree.Everywhere()[heir], append(dirs, heir)
				}
			}
		}
		before := len(watched)
		for _, dir := range dirs {
			watched[dir] = true
		}
		if len(watched) == before {
			return p.history(), nil
		}
	}
}

// history joins the lives of each corpus.
func (p *replay) history() *History {
	h := &History{Of: map[string]*Past{}, Lost: map[string]*Past{}, Left: map[string]bool{}, Damaged: p.damaged()}
	for dir := range p.tree.IDs {
		h.Of[dir] = newPast()
	}
	lost := map[string]*Past{} // by id
	for _, l := range slices.SortedFunc(slices.Values(p.lives), func(a, b *life) int { return b.last - a.last }) {
		heirs := p.heirs(l)
		for _, dir := range heirs {
			h.Of[dir].add(l, p.landed(l))
			h.Left[l.dir] = h.Left[l.dir] || dir != l.dir
		}
		if len(heirs) > 0 || len(l.Fixtures) == 0 || !p.tree.covers(l.dir) {
			continue
		}
		if lost[l.id] == nil {
			if h.Lost[l.dir] == nil {
				h.Lost[l.dir] = newPast()
			}
			lost[l.id] = h.Lost[l.dir]
		}
		lost[l.id].add(l, p.landed(l))
	}
	return h
}

func newPast() *Past {
	return &Past{Fixtures: map[string][]Sighting{}, Landed: map[string]*manifest.Entry{}}
}

func (p *Past) add(l *life, landed map[string]*manifest.Entry) {
	p.States = append(p.States, l.States...)
	slices.SortStableFunc(p.States, func(a, b State) int { return a.order - b.order })
	for fixture, sightings := range l.Fixtures {
		all := slices.Concat(p.Fixtures[fixture], sightings)
		slices.SortStableFunc(all, func(a, b Sighting) int { return a.order - b.order })
		p.Fixtures[fixture] = all
	}
	maps.Copy(p.Landed, landed)
}
