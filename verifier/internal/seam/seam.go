// Package seam finds what is worth mining in a series of releases: the contents that
// globs match, a name for each, and a small set of witnesses among them.
//
// It runs no decoder and writes to no corpus.
package seam

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/verifier/internal/git"
)

type glob struct {
	pattern, base  string
	files, folders bool
}

// Search matches globs against one release after another.
type Search struct {
	globs []glob
	// walked holds the folders that an earlier release had at the same path, and
	// found the contents that matched.
	walked map[git.Entry]bool
	found  map[string]bool
}

// New returns a search for paths from the top of a repository.
func New(globs []string) (*Search, error) {
	s := &Search{walked: map[git.Entry]bool{}, found: map[string]bool{}}
	for _, text := range globs {
		pattern := path.Clean(text)
		if !doublestar.ValidatePattern(pattern) || path.IsAbs(pattern) || pattern == "." || strings.HasPrefix(pattern+"/", "../") {
			return nil, fault.Invalid.Errorf("%q is no glob of paths from the top of the repository", text)
		}
		base, _ := doublestar.SplitPattern(pattern)
		everything := strings.HasSuffix(pattern, "**") || strings.HasSuffix(pattern, "**/*")
		s.globs = append(s.globs, glob{pattern, base, !strings.HasSuffix(text, "/"), !everything})
	}
	return s, nil
}

// Next returns the matches in a commit whose content no earlier match had. It passes
// over the paths that skip reports.
func (s *Search) Next(ctx context.Context, repo *git.Repo, commit string, skip func(path string) bool) (matches []git.Entry, err error) {
	err = repo.Walk(ctx, commit, func(e git.Entry) bool {
		folder := e.Type == git.Folder
		if folder && s.walked[e] || e.Type == git.Submodule {
			return false
		}
		matched := slices.ContainsFunc(s.globs, func(g glob) bool {
			return (folder && g.folders || !folder && g.files) && doublestar.MatchUnvalidated(g.pattern, e.Path)
		})
		if matched && !s.found[e.ID] && !skip(e.Path) {
			matches, s.found[e.ID] = append(matches, e), true
		}
		if matched || !folder {
			return false
		}
		s.walked[e] = true
		return slices.ContainsFunc(s.globs, func(g glob) bool {
			return g.base == "." || strings.HasPrefix(g.base+"/", e.Path+"/") || strings.HasPrefix(e.Path, g.base+"/")
		})
	})
	return matches, err
}

// Extract writes the matches below dir, with the content of files in Git LFS. For
// each it returns where it lies, or why it can be no fixture.
func Extract(ctx context.Context, repo *git.Repo, dir string, matches []git.Entry) (sources []string, problems []error, err error) {
	sources, problems = make([]string, len(matches)), make([]error, len(matches))
	var all []git.Entry
	var owners []int
	for i, match := range matches {
		files := []git.Entry{{Type: match.Type, ID: match.ID}}
		if match.Type == git.Folder {
			if files, err = repo.Files(ctx, match.ID); err != nil {
				return nil, nil, err
			}
		}
		if at := slices.IndexFunc(files, func(f git.Entry) bool { return f.Type != git.File }); at >= 0 {
			problems[i] = fmt.Errorf("%q is a symlink or a submodule, which no fixture can be or hold", path.Join(path.Base(match.Path), files[at].Path))
			continue
		}
		sources[i] = filepath.Join(dir, strconv.Itoa(i))
		for _, f := range files {
			f.Path = path.Join(strconv.Itoa(i), f.Path)
			all, owners = append(all, f), append(owners, i)
		}
	}
	if err := repo.Export(ctx, dir, all); err != nil {
		return nil, nil, err
	}
	for n, f := range all {
		problems[owners[n]] = errors.Join(problems[owners[n]], repo.Smudge(ctx, filepath.Join(dir, f.Path)))
	}
	return sources, problems, nil
}

// Name puts a release into a file's name, before its extension: a decoder may go by that.
func Name(file, release string) string {
	release = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\<>:"|?* `, r) {
			return '-'
		}
		return r
	}, release)
	ext := path.Ext(strings.TrimPrefix(file, "."))
	if strings.HasSuffix(file, ".tar"+ext) && ext != "" {
		ext = ".tar" + ext
	}
	return strings.TrimSuffix(file, ext) + "." + release + ext
}

// Cover returns the indexes of a few candidates that together have every form which
// is not shown yet. Each has a form that none of the others has. Among equals it
// takes the first, which is the oldest.
func Cover(forms [][]string, shown map[string]bool) (chosen []int) {
	count := map[string]int{}
	having := func(i, witnesses int) (n int) {
		for _, form := range forms[i] {
			if !shown[form] && count[form] == witnesses {
				n++
			}
		}
		return n
	}
	add := func(i, n int) {
		for _, form := range slices.Compact(slices.Sorted(slices.Values(forms[i]))) {
			count[form] += n
		}
	}
	for {
		best, most := -1, 0
		for i := range forms {
			if n := having(i, 0); n > most {
				best, most = i, n
			}
		}
		if best < 0 {
			break
		}
		chosen = append(chosen, best)
		add(best, 1)
	}
	// Later choices may together have made an earlier one needless.
	chosen = slices.DeleteFunc(chosen, func(i int) bool {
		needless := having(i, 1) == 0
		if needless {
			add(i, -1)
		}
		return needless
	})
	slices.Sort(chosen)
	return chosen
}
