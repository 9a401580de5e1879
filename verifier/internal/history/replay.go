package history

import (
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/verifier/internal/git"
)

// maxFile is more than the manifest package parses.
const maxFile = 16 << 20

// life is a corpus for as long as it had one id in one folder.
type life struct {
	Past
	dir, id string
	// before is the commit that preceded it, and last the order of its latest state.
	before string
	last   int
	// twins are the folders that held the same id at the same time: copies.
	twins map[string]bool
	// seen holds the contents that the main line had.
	seen map[content]bool
}

type content struct {
	settings *manifest.Settings
	fixture  string
	entry    *manifest.Entry
}

// folder is a folder at the replay's current commit. A file that does not parse
// counts as what it was before, so that breaking it hides nothing.
type folder struct {
	marked   bool // it has a settings file
	settings *manifest.Settings
	entries  map[string]*manifest.Entry
	broken   map[string]bool
	// state is that of its last step as a corpus, and life is nil if it is none now.
	state State
	life  *life
}

// replay walks the main line of a span.
type replay struct {
	*Reader
	tree    Tree
	watched map[string]bool
	folders map[string]*folder
	lives   []*life
}

func (r *Reader) replay(ctx context.Context, span Span, tree Tree, watched map[string]bool) (*replay, error) {
	var paths git.Paths
	for _, scope := range tree.Scopes {
		paths = append(paths, git.Named(scope, manifest.SettingsFile))
	}
	for dir := range watched {
		paths = append(paths, git.Below(path.Join(dir, manifest.SettingsFile)), git.Below(path.Join(dir, manifest.EntriesDir)))
	}
	diffs, err := span.diff(ctx, r.repo, paths)
	if err != nil {
		return nil, err
	}
	p := &replay{Reader: r, tree: tree, watched: watched, folders: map[string]*folder{}}
	edits := make([][]edit, len(diffs))
	for i, changes := range diffs {
		edits[i] = p.edits(changes, span.steps[i].merged)
	}
	if err := r.parse(ctx, slices.Concat(edits...)); err != nil {
		return nil, err
	}
	for i, s := range span.steps {
		if s.merged {
			p.glance(State{Commit: s.From, Merged: true, order: i}, edits[i])
		} else if len(edits[i]) > 0 {
			p.advance(s.From, State{Commit: s.To, order: i}, edits[i])
		}
	}
	return p, nil
}

// edit gives a folder's entry, or its settings if fixture is empty, the content of
// a blob. An empty blob deletes it.
type edit struct{ dir, fixture, blob string }

// edits picks the changes to settings and entries. If backwards is set, they undo the changes.
func (p *replay) edits(changes []git.Change, backwards bool) (edits []edit) {
	for _, c := range changes {
		blob := c.New
		if backwards {
			blob = c.Old
		}
		isEntry := false
		for dir := range ancestors(c.Path) {
			if fixture, ok := manifest.FixtureOf(strings.TrimPrefix(c.Path, dir+"/")); ok && p.watched[dir] {
				edits, isEntry = append(edits, edit{dir, fixture, blob}), true
			}
		}
		if path.Base(c.Path) == manifest.SettingsFile && !isEntry {
			edits = append(edits, edit{path.Dir(c.Path), "", blob})
		}
	}
	return edits
}

func (r *Reader) parse(ctx context.Context, edits []edit) error {
	var unread []edit
	var blobs []string
	for _, e := range edits {
		_, isSettings := r.settings[e.blob]
		_, isEntry := r.entries[e.blob]
		switch {
		case e.blob == "":
			continue
		case e.fixture == "" && !isSettings:
			r.settings[e.blob] = nil
		case e.fixture != "" && !isEntry:
			r.entries[e.blob] = nil
		default:
			continue
		}
		unread, blobs = append(unread, e), append(blobs, e.blob)
	}
	return r.repo.Read(ctx, blobs, func(i int, o git.Object) error {
		data := make([]byte, min(o.Size, maxFile))
		if _, err := io.ReadFull(o, data); err != nil {
			return err
		}
		if e := unread[i]; e.fixture == "" {
			r.settings[e.blob], _ = manifest.ParseSettings("", data)
		} else {
			r.entries[e.blob], _ = manifest.ParseEntry("", data, "")
		}
		return nil
	})
}

func (p *replay) folder(dir string) *folder {
	if p.folders[dir] == nil {
		p.folders[dir] = &folder{entries: map[string]*manifest.Entry{}, broken: map[string]bool{}}
	}
	return p.folders[dir]
}

func (p *replay) marked(dir string) bool { return p.folders[dir] != nil && p.folders[dir].marked }

// advance applies one commit of the main line.
func (p *replay) advance(before string, at State, edits []edit) {
	touched := map[string][]string{}
	for _, e := range edits {
		f := p.folder(e.dir)
		touched[e.dir] = append(touched[e.dir], e.fixture)
		delete(f.broken, e.fixture)
		switch {
		case e.blob == "" && e.fixture == "":
			f.marked, f.settings, f.life = false, nil, nil
		case e.blob == "":
			delete(f.entries, e.fixture)
		case e.fixture == "" && p.settings[e.blob] != nil:
			f.marked, f.settings = true, p.settings[e.blob]
		case e.fixture != "" && p.entries[e.blob] != nil:
			f.entries[e.fixture] = p.entries[e.blob]
		default:
			f.marked, f.broken[e.fixture] = f.marked || e.fixture == "", true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(touched)) {
		f := p.folders[dir]
		if f.settings == nil || f.life == nil && !p.isCorpus(dir, p.marked) {
			continue
		}
		at.Dir, at.Settings = dir, f.settings
		l, fixtures := p.lifeOf(at, before), touched[dir]
		// An entry means more in another life, or once its area is permanent.
		if l != f.life || !maps.EqualFunc(f.state.Settings.Areas, f.settings.Areas, func(a, b manifest.Area) bool { return a.Permanent == b.Permanent }) {
			fixtures = slices.Collect(maps.Keys(f.entries))
		}
		if len(f.entries) > 0 && (len(l.States) == 0 || l.States[len(l.States)-1].Settings != f.settings) {
			l.States = append(l.States, at)
		}
		f.life, f.state, l.last, l.seen[content{settings: f.settings}] = l, at, at.order, true
		for _, fixture := range fixtures {
			if e := f.entries[fixture]; e != nil {
				l.Fixtures[fixture], l.seen[content{nil, fixture, e}] = append(l.Fixtures[fixture], Sighting{at, e}), true
			}
		}
	}
}

// glance looks at a merge's other parent, which the edits make of the merge. What
// the main line had too is old news there.
func (p *replay) glance(at State, edits []edit) {
	other, gained := map[string]string{}, map[string]int{} // its settings, and how many more entries it has
	for _, e := range edits {
		switch here := p.folder(e.dir).entries[e.fixture] != nil; {
		case e.fixture == "":
			other[e.dir] = e.blob
		case here && e.blob == "":
			gained[e.dir]--
		case !here && e.blob != "":
			gained[e.dir]++
		}
	}
	marked := func(dir string) bool {
		if blob, differs := other[dir]; differs {
			return blob != ""
		}
		return p.marked(dir)
	}
	for _, e := range edits {
		f := p.folder(e.dir)
		if at.Dir, at.Settings = e.dir, p.settings[other[e.dir]]; at.Settings == nil {
			at.Settings = f.settings
		}
		if e.blob == "" || at.Settings == nil || !marked(e.dir) || !p.isCorpus(e.dir, marked) {
			continue
		}
		l := p.lifeOf(at, "")
		if entry := p.entries[e.blob]; e.fixture == "" && !l.seen[content{settings: at.Settings}] && len(f.entries)+gained[e.dir] > 0 {
			l.States = append(l.States, at)
		} else if e.fixture != "" && entry != nil && !l.seen[content{nil, e.fixture, entry}] {
			l.Fixtures[e.fixture] = append(l.Fixtures[e.fixture], Sighting{at, entry})
		}
	}
}

func (p *replay) lifeOf(at State, before string) *life {
	for _, l := range p.lives {
		if l.dir == at.Dir && l.id == at.Settings.ID {
			return l
		}
	}
	l := &life{Past: *newPast(), dir: at.Dir, id: at.Settings.ID, before: before, last: -1, twins: map[string]bool{}, seen: map[content]bool{}}
	for dir, f := range p.folders {
		if dir != l.dir && f.settings != nil && f.settings.ID == l.id {
			if l.twins[dir] = true; f.life != nil {
				f.life.twins[l.dir] = true
			}
		}
	}
	p.lives = append(p.lives, l)
	return l
}

// landed returns a life's entries at the end of the span.
func (p *replay) landed(l *life) map[string]*manifest.Entry {
	if f := p.folder(l.dir); f.life == l {
		return f.entries
	}
	return nil
}

func (p *replay) damaged() bool {
	for dir, f := range p.folders {
		if len(f.broken) > 0 && p.isCorpus(dir, p.marked) || len(f.entries) > 0 && !f.marked {
			return true
		}
	}
	return false
}
