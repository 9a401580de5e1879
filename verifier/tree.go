package verifier

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/verifier/internal/finding"
	"github.com/icecore-dev/icecore/verifier/internal/git"
	"github.com/icecore-dev/icecore/verifier/internal/history"
)

// tree is the part of a working tree that was asked about. A place is a folder's
// path from the top of the tree.
type tree struct {
	repo   *git.Repo
	scopes []string
	// asked has the user's spelling of each scope that must hold a corpus, and
	// found that of each corpus.
	asked, found map[string]string
	judged       []string
}

// openTrees sorts the folders by repository. A folder need not exist any more.
func openTrees(ctx context.Context, dirs []string) (trees []*tree, err error) {
	around := func(dir string) (*tree, error) {
		repo, err := git.Open(ctx, dir)
		if errors.Is(err, git.ErrNoRepository) || err == nil && repo.Root == "" {
			return nil, fault.Undecided.Errorf("%s is in no git working tree, so it has no history to verify; use a clone, or `icecore check`, which needs no git", dir)
		} else if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(trees, func(t *tree) bool { return t.repo.Root == repo.Root }); i >= 0 {
			return trees[i], nil
		}
		trees = append(trees, &tree{repo: repo, asked: map[string]string{}, found: map[string]string{}})
		return trees[len(trees)-1], nil
	}
	cwd, _, err := existing(".")
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		folder, rest, err := existing(dir)
		if err != nil {
			return trees, err
		}
		t, err := around(folder)
		if err != nil {
			return trees, err
		}
		scope, _ := t.place(filepath.Join(folder, rest))
		t.scopes, t.asked[scope] = append(t.scopes, scope), dir
		if rest == "" {
			found, err := corpus.Find(dir)
			if err != nil {
				return trees, err
			}
			for _, name := range found {
				below, _ := filepath.Rel(dir, name)
				place, _ := t.place(filepath.Join(folder, below))
				t.found[place] = name
			}
		}
		// A symlink or a submodule that took the folder's place must not hide its past.
		spelled := filepath.Join(cwd, dir)
		if _, inside := t.place(cwd); filepath.IsLocal(dir) && (!inside || spelled != filepath.Join(folder, rest)) {
			if outer, err := around(cwd); err == nil {
				scope, _ = outer.place(spelled)
				outer.scopes = append(outer.scopes, scope)
			}
		}
	}
	return trees, nil
}

func closeTrees(trees []*tree) {
	for _, t := range trees {
		t.repo.Close()
	}
}

// existing splits a path into the last folder on it, without symlinks, and the rest.
func existing(name string) (folder, rest string, err error) {
	if folder, err = filepath.Abs(name); err != nil {
		return "", "", err
	}
	for folder != filepath.Dir(folder) {
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			break
		}
		folder, rest = filepath.Dir(folder), filepath.Join(filepath.Base(folder), rest)
	}
	folder, err = filepath.EvalSymlinks(folder)
	return folder, rest, err
}

func (t *tree) place(abs string) (place string, inside bool) {
	below, err := filepath.Rel(t.repo.Root, abs)
	return filepath.ToSlash(below), err == nil && filepath.IsLocal(below)
}

// spell returns a place as the user's shell spells it.
func (t *tree) spell(place string) string {
	name, ok := t.found[place]
	if !ok {
		name = filepath.Join(t.repo.Root, place)
		cwd, _, _ := existing(".")
		if _, inside := t.place(cwd); inside {
			name, _ = filepath.Rel(cwd, name)
		}
	}
	return filepath.ToSlash(name)
}

// describe returns the tree as package history takes it.
func (t *tree) describe() history.Tree {
	idOf := func(dir string) string {
		if c, err := corpus.Open(dir); err == nil {
			return c.Settings.ID
		}
		return ""
	}
	ids := map[string]string{}
	for place, name := range t.found {
		ids[place] = idOf(name)
	}
	return history.Tree{Scopes: t.scopes, IDs: ids, Everywhere: sync.OnceValue(func() map[string]string {
		all := map[string]string{}
		dirs, _ := corpus.Find(t.repo.Root) // A corpus that cannot be found is reported as removed.
		for _, dir := range dirs {
			place, _ := t.place(dir)
			all[place] = idOf(dir)
		}
		return all
	})}
}

// vacant returns an error if a folder that was named neither has a corpus nor had one.
func (t *tree) vacant() error {
	for _, scope := range t.scopes {
		dir, asked := t.asked[scope]
		holds := func(place string) bool { return scope == "." || strings.HasPrefix(place+"/", scope+"/") }
		if !asked || slices.ContainsFunc(t.judged, holds) {
			continue
		}
		if t.repo.Shallow {
			return fault.Undecided.Errorf("found no corpus at or below %s, and the clone is shallow, so one may have been removed; run `%s`", dir, t.repo.FetchCommand())
		}
		return fault.Invalid.Errorf("found no corpus (no %s) at or below %s, in the tree or in history; name its folder, or start one with `icecore init`", manifest.SettingsFile, dir)
	}
	return nil
}

// excuseSparse turns removals into doubts where a sparse checkout explains them.
func (t *tree) excuseSparse(ctx context.Context, q *inquiry, place string) error {
	if !slices.ContainsFunc(q.findings, func(f finding.Finding) bool { return f.Status == report.Removed }) {
		return nil
	}
	sparse, err := t.repo.Sparse(ctx, place)
	for i := range q.findings {
		if f := &q.findings[i]; sparse && f.Status == report.Removed {
			f.Status, f.Cause, f.Next = report.Unverifiable, "the checkout is sparse", report.Command("git", "sparse-checkout", "add", q.name)
		}
	}
	return err
}
