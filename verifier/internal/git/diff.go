package git

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Step is a pair of commits to compare. An empty From stands for an empty tree.
type Step struct{ From, To string }

// Change is a file that differs across a step. Old and New are blob ids; one is
// empty where that side has no regular file.
type Change struct{ Path, Old, New string }

// Paths selects files by their place below the top of the repository.
type Paths []string

// Below selects a file, or all in a folder.
func Below(name string) string { return ":(literal)" + name }

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// Named selects the files of one name at any depth in a folder; "." is the top.
func Named(dir, name string) string {
	if dir == "." {
		return ":(glob)**/" + name
	}
	return ":(glob)" + globEscaper.Replace(dir) + "/**/" + name
}

var diffTree = []string{"diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames"}

// Diff returns the changes of each step among the selected files. One process
// serves all steps that have a From. It reads no blob, and enters no folder that
// is unchanged or outside the selection.
func (r *Repo) Diff(ctx context.Context, steps []Step, paths Paths) ([][]Change, error) {
	changes := make([][]Change, len(steps))
	var pairs []string
	var places []int
	for i, step := range steps {
		if step.From != "" {
			pairs, places = append(pairs, step.To+" "+step.From), append(places, i)
			continue
		}
		out, err := r.run(ctx, nil, slices.Concat(diffTree, []string{r.emptyTree(), step.To, "--"}, paths)...)
		if err != nil {
			return nil, err
		}
		changes[i], _ = parseChanges(fields(out))
	}
	if len(pairs) == 0 {
		return changes, nil
	}
	out, err := r.run(ctx, terminated(pairs, "\n"), slices.Concat(diffTree, []string{"--stdin", "--always", "--"}, paths)...)
	if err != nil {
		return nil, err
	}
	items := fields(out)
	for _, i := range places {
		// Git skips a commit that it cannot read, and still exits with 0.
		if len(items) == 0 || items[0] != steps[i].To {
			return nil, errors.New("git cannot read the commit " + steps[i].To + "; run `git fsck`")
		}
		changes[i], items = parseChanges(items[1:])
	}
	return changes, nil
}

// parseChanges reads pairs of ":mode mode id id status" and a path, up to the next commit.
func parseChanges(items []string) (changes []Change, rest []string) {
	for ; len(items) > 1 && strings.HasPrefix(items[0], ":"); items = items[2:] {
		words, change := strings.Fields(items[0][1:]), Change{Path: items[1]}
		if typeOf(words[0]) == File {
			change.Old = words[2]
		}
		if typeOf(words[1]) == File {
			change.New = words[3]
		}
		if change.Old != change.New {
			changes = append(changes, change)
		}
	}
	return changes, items
}
