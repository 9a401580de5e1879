package history

import (
	"context"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/verifier/internal/git"
)

// ancestors yields the folders above a path, from the nearest to ".".
func ancestors(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name != "." {
			if name = path.Dir(name); !yield(name) {
				return
			}
		}
	}
}

// reaches reports whether a search for corpora that starts at scope gets to dir. It
// enters no dot-folder, and no folder that is marked by a settings file: a corpus
// inside another is a fixture.
func reaches(scope, dir string, marked func(string) bool) bool {
	for ; dir != scope; dir = path.Dir(dir) {
		if strings.HasPrefix(path.Base(dir), ".") || marked(path.Dir(dir)) {
			return false
		}
	}
	return true
}

func (t Tree) covers(dir string) bool {
	return slices.ContainsFunc(t.Scopes, func(scope string) bool { return reaches(scope, dir, func(string) bool { return false }) })
}

// isCorpus reports whether a folder with settings counts as a corpus.
func (p *replay) isCorpus(dir string, marked func(string) bool) bool {
	return p.watched[dir] && !p.tree.covers(dir) ||
		slices.ContainsFunc(p.tree.Scopes, func(scope string) bool { return reaches(scope, dir, marked) })
}

// origins returns the folders outside the scopes from which a corpus came in.
func (r *Reader) origins(ctx context.Context, span Span, p *replay) (dirs []string, err error) {
	if slices.Contains(p.tree.Scopes, ".") {
		return nil, nil
	}
	arrivals := map[string][]string{} // the ids that came in after each commit
	for _, l := range p.lives {
		arrivals[l.before] = append(arrivals[l.before], l.id)
	}
	for dir, id := range p.tree.IDs {
		if l := p.folder(dir).life; l == nil || l.id != id {
			arrivals[span.end] = append(arrivals[span.end], id)
		}
	}
	delete(arrivals, "")
	for commit, ids := range arrivals {
		if _, ok := r.listings[commit]; !ok {
			listing, err := r.repo.Diff(ctx, []git.Step{{To: commit}}, git.Paths{git.Named(".", manifest.SettingsFile)})
			if err != nil {
				return nil, err
			}
			r.listings[commit] = listing[0]
		}
		edits := p.edits(r.listings[commit], false)
		if err := r.parse(ctx, edits); err != nil {
			return nil, err
		}
		nested := func(dir string) bool {
			return slices.ContainsFunc(edits, func(e edit) bool { return slices.Contains(slices.Collect(ancestors(dir)), e.dir) })
		}
		for _, e := range edits {
			if s := r.settings[e.blob]; s != nil && slices.Contains(ids, s.ID) && !p.tree.covers(e.dir) && !nested(e.dir) {
				dirs = append(dirs, e.dir)
			}
		}
	}
	return dirs, nil
}

// heirs returns today's corpora that owe what a life held: the one with its id in
// its folder, or else those with its id, or else the one that took its folder.
func (p *replay) heirs(l *life) []string {
	id, occupied := p.tree.IDs[l.dir]
	if occupied && (id == l.id || id == "") {
		return []string{l.dir}
	}
	if !occupied && !p.tree.covers(l.dir) && p.tree.Everywhere()[l.dir] == l.id {
		return nil // One in the scopes was copied from it, and it is still there.
	}
	var next *life
	for _, other := range p.lives {
		if other.dir == l.dir && other.last > l.last && (next == nil || other.last < next.last) {
			next = other
		}
	}
	withID := func(ids map[string]string) []string {
		dirs := slices.DeleteFunc(slices.Sorted(maps.Keys(ids)), func(dir string) bool { return ids[dir] != l.id })
		// What lay beside it with the same id is a copy, and its heir only for want of another.
		if others := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return l.twins[dir] }); len(others) > 0 || occupied || next != nil {
			return others
		}
		return dirs
	}
	if dirs := withID(p.tree.IDs); len(dirs) > 0 {
		return dirs
	}
	if dirs := withID(p.tree.Everywhere()); len(dirs) > 0 {
		return dirs
	}
	if next != nil {
		return p.heirs(next)
	}
	if occupied {
		return []string{l.dir}
	}
	return nil
}
