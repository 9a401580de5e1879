package git

import (
	"context"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/report"
)

// remotes is what the settings say about where a clone came from.
type remotes struct {
	any bool
	// narrow says that a fetch leaves out some branches or all tags.
	narrow bool
	// promisor names the remote that holds what a partial clone lacks.
	promisor string
}

func (r *Repo) readRemotes(ctx context.Context) (found remotes) {
	// Without a match this fails, and the zero value is right.
	out, _ := r.run(ctx, nil, "config", "--local", "-z", "--get-regexp", `^remote\.`)
	allBranches := false
	for _, item := range fields(out) {
		key, value, _ := strings.Cut(strings.TrimPrefix(item, "remote."), "\n")
		dot := strings.LastIndexByte(key, '.')
		switch key[dot+1:] {
		case "url":
			found.any = true
		case "tagopt":
			found.narrow = found.narrow || value == "--no-tags"
		case "fetch":
			allBranches = allBranches || strings.Contains(value, "*")
		case "promisor":
			if value == "true" && dot > 0 {
				found.promisor = key[:dot]
			}
		}
	}
	// A bare clone has every branch, and no refspec.
	found.narrow = found.narrow || found.any && !allBranches && r.Root != ""
	return found
}

// IsClone reports whether there is a remote to fetch from.
func (r *Repo) IsClone() bool { return r.remotes().any }

// Narrow reports whether the clone was made to leave out history, branches or
// tags, so that the absence of one proves nothing.
func (r *Repo) Narrow() bool { return r.Shallow || r.remotes().narrow }

// FetchCommand returns the command that brings in missing history and tags.
func (r *Repo) FetchCommand() string {
	if r.Shallow {
		return r.Suggest("fetch", "--unshallow", "--tags")
	}
	return r.Suggest("fetch", "--tags")
}

// Suggest spells a git command that acts on this repository when the user types it
// in the current folder.
func (r *Repo) Suggest(args ...string) string {
	words := []string{"git"}
	if !r.current() {
		words = append(words, "-C", r.dir)
	}
	return report.Command(append(words, args...)...)
}

// Prefetch makes a partial clone fetch those of the blobs that it lacks, in one
// request. Git would fetch each when it is read, so a failure here only costs time.
func (r *Repo) Prefetch(ctx context.Context, ids []string) {
	if len(ids) < 2 || r.remotes().promisor == "" {
		return
	}
	out, err := r.run(ctx, terminated(ids, "\n"), "rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin")
	if err != nil {
		return
	}
	present := map[string]bool{}
	for _, id := range strings.Fields(out) {
		present[id] = true
	}
	if missing := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return present[id] }); len(missing) > 0 {
		_, _ = r.run(ctx, terminated(missing, "\n"), "-c", "fetch.negotiationAlgorithm=noop", "fetch", "--no-tags",
			"--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin", "--", r.remotes().promisor)
	}
}
