package git

import (
	"context"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/report"
)

// LastChange returns the newest commit up to tip that changed a file, or "" if none did.
func (r *Repo) LastChange(ctx context.Context, tip, file string) (string, error) {
	out, err := r.run(ctx, nil, "rev-list", "--max-count=1", tip, "--", Below(file))
	return strings.TrimSpace(out), err
}

// Touching returns the commits on the first-parent line of tip that differ from their
// first parent in any of the selected files. It costs far less than [Repo.Diff] for each.
func (r *Repo) Touching(ctx context.Context, tip string, paths Paths) (map[string]bool, error) {
	out, err := r.run(ctx, nil, slices.Concat([]string{"rev-list", "--first-parent", tip, "--"}, paths)...)
	commits := map[string]bool{}
	for id := range strings.FieldsSeq(out) {
		commits[id] = true
	}
	return commits, err
}

// Describe returns a commit as people know it.
func (r *Repo) Describe(ctx context.Context, commit string) (report.Commit, error) {
	out, err := r.run(ctx, nil, "rev-list", "--max-count=1", "--encoding=UTF-8", "--format=%x00%s%x00%an%x00%aI%x00", commit, "--")
	if err != nil {
		return report.Commit{}, err
	}
	parts := fields(out)
	return report.Commit{ID: commit, Subject: parts[1], Author: parts[2], Date: parts[3]}, nil
}
