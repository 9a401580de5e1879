// Package finding is one thing that verify holds against a corpus, and the rule by
// which a waiver excuses it. It finds nothing itself.
package finding

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
)

// Finding is one broken promise.
type Finding struct {
	// Subject is a fixture's path, a release's name or a setting's key.
	Subject string
	// OnFixture says that the subject is a fixture.
	OnFixture bool
	Status    report.Status
	// ID tells the finding from others of its subject and status. Waivers store it,
	// so its spelling must never change. It names no commit of the corpus's history,
	// and so survives a squash, a rebase and a move.
	ID string

	Owed, Got, Cause, Next string

	// Firm says why no waiver can excuse the finding. It is empty if one can.
	Firm string
	// Against holds the settings of the states that kept the promise. A waiver that
	// one of them had was for an earlier time that it was broken.
	Against []*manifest.Settings
}

// Matches reports whether the waiver was written for a finding such as this.
func (f *Finding) Matches(w manifest.Waiver) bool {
	return w.Subject == f.Subject && w.Status == string(f.Status) && w.Finding == f.ID
}

// Same reports whether both are one finding.
func (f *Finding) Same(other *Finding) bool { return f.Matches(other.Waiver("")) }

// Waiver returns the waiver that excuses the finding.
func (f *Finding) Waiver(reason string) manifest.Waiver {
	return manifest.Waiver{Subject: f.Subject, Status: string(f.Status), Finding: f.ID, Reason: reason}
}

// Excuse returns the reason for which the waivers excuse the finding, if they do.
func (f *Finding) Excuse(waivers []manifest.Waiver) (reason string, ok bool) {
	for _, w := range slices.Backward(waivers) {
		spent := func(s *manifest.Settings) bool { return slices.Contains(s.Waivers, w) }
		if f.Firm == "" && f.Matches(w) && !slices.ContainsFunc(f.Against, spent) {
			return w.Reason, true
		}
	}
	return "", false
}

// Mark abridges texts for an ID. Empty texts at the end don't count, so that a key
// which a later format adds leaves older marks as they are.
func Mark(texts ...string) string {
	for len(texts) > 0 && texts[len(texts)-1] == "" {
		texts = texts[:len(texts)-1]
	}
	hash := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(hash, "%d:%s", len(text), text)
	}
	return hex.EncodeToString(hash.Sum(nil)[:10])
}

// List marks a list as one text, which is empty for an empty list.
func List(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return Mark(append(slices.Clone(items), ".")...)
}

// Bytes marks what an entry pins.
func Bytes(e *manifest.Entry) string {
	if !e.Folder {
		return e.SHA256[:20]
	}
	return Mark(e.SHA256, List(slices.Sorted(slices.Values(e.EmptyFolders))))
}

// Claim marks an entry's provenance.
func Claim(e *manifest.Entry) string {
	var truncate, reproducible string
	if e.Truncate != nil {
		truncate = fmt.Sprint(*e.Truncate)
	}
	if e.Reproducible {
		reproducible = "true"
	}
	return Mark(e.Release, e.Source, e.Blob, List(e.Command), reproducible, e.Parent, truncate, List(e.Splices), e.From)
}
