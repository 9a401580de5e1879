package git

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/report"
)

// remotes is what the settings say about where a clone came from.
type remotes struct {
	any bool
	// name is that of the first remote.
	name string
	// narrow says that a fetch leaves out some branches or all tags.
	narrow bool
	// allTags says that every fetch brings all tags.
	allTags bool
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
			found.any, found.name = true, cmp.Or(found.name, key[:max(dot, 0)])
		case "tagopt":
			found.narrow = found.narrow || value == "--no-tags"
			found.allTags = found.allTags || value == "--tags"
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

// Narrow reports whether the clone was made to leave out history, branches or
// tags, so that the absence of one proves nothing.
func (r *Repo) Narrow() bool { return r.Shallow || r.remotes().narrow }

// LacksTags reports whether the remote may have tags beside these, which are all
// that the clone has. A narrow clone, or one without any, is trusted only if it is
// set to fetch them all, or if its last fetch named each of them, as --tags does.
func (r *Repo) LacksTags(ctx context.Context, tags map[string]string) bool {
	switch from := r.remotes(); {
	case r.Shallow:
		return true
	case !from.any || from.allTags:
		return false
	case len(tags) == 0 || !from.narrow:
		return len(tags) == 0
	}
	file, _ := r.run(ctx, nil, "rev-parse", "--path-format=absolute", "--git-path", "FETCH_HEAD")
	record, _ := os.ReadFile(strings.TrimSpace(file)) // A fresh clone has none.
	fetched := map[string]bool{}
	for line := range strings.Lines(string(record)) {
		_, rest, _ := strings.Cut(line, "\ttag '")
		name, _, _ := strings.Cut(rest, "' of ")
		fetched[name] = true
	}
	for name := range tags {
		if !fetched[name] {
			return true
		}
	}
	return false
}

// TrustTagsCommand returns the command that ends the doubt of [Repo.LacksTags]
// where a fetch cannot: the remote has no tag, or the clone has some of its own.
func (r *Repo) TrustTagsCommand() string {
	return r.Suggest("config", "remote."+r.remotes().name+".tagOpt", "--tags")
}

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
