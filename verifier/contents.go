package verifier

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/check"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/internal/result"
	"github.com/icecore-dev/icecore/verifier/internal/git"
)

// contents is what the working tree has of one corpus. Reading it needs no git.
type contents struct {
	corpus  *corpus.Corpus
	entries map[string]*manifest.Entry
	// damaged has what check says of each fixture that is edited or missing.
	damaged map[string]result.Finding
	gaps    map[string][]manifest.Gap
	written map[string][]manifest.Written
	// kindErr is set if an entry does not fit its area's kind. That may be the sign of
	// a relabelled area, which is more serious than a bad manifest.
	kindErr error
}

func readContents(ctx context.Context, dir string) (*contents, error) {
	opened, err := corpus.Open(dir)
	if err != nil {
		return nil, err
	}
	c := &contents{corpus: opened, entries: map[string]*manifest.Entry{}, damaged: map[string]result.Finding{}}
	if c.gaps, err = opened.AllGaps(); err != nil {
		return nil, err
	}
	// Parsing a large record takes much memory for a moment, so it comes before the entries.
	if c.written, err = opened.Written(); err != nil {
		return nil, err
	}
	// The files are read under looser settings. Snapshots are for check to judge.
	loose, settings := *opened, *opened.Settings
	loose.Settings, settings.Decoder.Values, settings.Values = &settings, manifest.ValuesDigest, manifest.ValueRules{}
	checked, err := check.Run(ctx, &loose, check.Options{KeepEntries: true})
	if err == nil && len(checked.Errors) > 0 {
		checked, err = c.checkEach(ctx, &loose)
	}
	if err != nil {
		return nil, err
	}
	for _, r := range checked.Results {
		if r.Entry == nil {
			continue
		}
		c.entries[r.Path] = r.Entry
		if r.Entry.Retired == "" && (r.Status == result.Edited || r.Status == result.Missing) {
			c.damaged[r.Path] = r.Finding
		}
	}
	return c, nil
}

// checkEach checks the fixtures on their own and as of any kind, where a check of the
// whole has passed over some bad entry. No fixture may go unhashed.
func (c *contents) checkEach(ctx context.Context, loose *corpus.Corpus) (*report.Report, error) {
	_, c.kindErr = c.corpus.Entries(ctx)
	loose.Settings.Areas = map[string]manifest.Area{}
	for name := range c.corpus.Settings.Areas {
		loose.Settings.Areas[name] = manifest.Area{}
	}
	items, err := loose.Entries(ctx)
	if err != nil {
		return nil, cmp.Or(c.kindErr, err)
	}
	fixtures := make([]string, len(items))
	for i, item := range items {
		fixtures[i] = item.Path
	}
	return check.Run(ctx, loose, check.Options{Only: fixtures, KeepEntries: true})
}

// recordIDs returns the ids that a repository may store each record of a release under.
func (c *contents) recordIDs(repo *git.Repo) (map[string][2]string, error) {
	ids := map[string][2]string{}
	return ids, fs.WalkDir(os.DirFS(c.corpus.Dir), manifest.ReleasesDir, func(name string, item fs.DirEntry, err error) error {
		if err == nil && item.Type().IsRegular() && (manifest.IsWrittenFile(name) || manifest.IsLockedFile(name)) {
			ids[name], err = repo.BlobIDs(filepath.Join(c.corpus.Dir, name))
		} else if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

// readAllContents starts to read the corpora that were found, so that it goes on while
// git reads history. stop ends that.
func (t *tree) readAllContents(ctx context.Context) (of func(place string) (*contents, error), stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	started := map[string]func() (*contents, error){}
	for place := range t.found {
		started[place] = sync.OnceValues(func() (*contents, error) { return readContents(ctx, t.display(place)) })
	}
	var background sync.WaitGroup
	background.Go(func() {
		for _, place := range slices.Sorted(maps.Keys(started)) {
			_, _ = started[place]() // It is kept for whoever asks.
		}
	})
	of = func(place string) (*contents, error) {
		if read := started[place]; read != nil {
			return read()
		}
		return readContents(ctx, t.display(place))
	}
	return of, func() { cancel(); background.Wait() }
}
