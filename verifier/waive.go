package verifier

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/verifier/internal/finding"
)

// Waive records that what [Verify] finds today on one subject is known and excused.
// The subject is a fixture, a release or a setting's key. It refuses if there is no
// finding, or one that no waiver can excuse. w is the writer of c.
func Waive(ctx context.Context, c *corpus.Corpus, w *corpus.Writer, subject, reason string, opts Options) (*report.Report, error) {
	if strings.TrimSpace(reason) == "" {
		return nil, fault.Invalid.Errorf("a waiver needs a reason")
	}
	trees, err := openTrees(ctx, []string{c.Name})
	defer closeTrees(trees)
	if err != nil {
		return nil, err
	}
	inquiries, err := trees[0].inquire(ctx, opts)
	if err != nil {
		return nil, err
	}
	q := inquiries[slices.IndexFunc(inquiries, func(q *inquiry) bool { return q.name == c.Name })]
	if q.err != nil {
		return nil, q.err
	} else if q.doubt != nil {
		return nil, fault.Undecided.Errorf("the clone is shallow, so the findings are unknown; run `%s`", q.doubt.Next)
	}
	findings := q.about(c, subject)
	if len(findings) == 0 {
		return nil, fault.Refused.Errorf("verify finds nothing on %q, so there is nothing to waive%s", subject, q.subjects())
	}
	for _, f := range findings {
		if f.Status == report.Unverifiable {
			return nil, fault.Undecided.Errorf("%s is unverifiable, which no waiver excuses; next: %s", f.Subject, f.Next)
		} else if f.Firm != "" {
			return nil, fault.Refused.Errorf("no waiver can excuse %s on %s: %s\nnext: %s", f.Status, f.Subject, f.Firm, f.Next)
		}
	}
	rep := &report.Report{Command: "waive", Log: true}
	for _, f := range findings {
		r := report.Result{Corpus: c.Name, Path: f.Subject, Status: report.Waived, Got: string(f.Status) + ": " + f.ID}
		if _, excused := q.excuse(f); excused {
			r.Status = report.Unchanged
		} else if _, fresh := f.Excuse([]manifest.Waiver{f.Waiver(reason)}); !fresh {
			return rep, fault.Refused.Errorf("that reason excused an earlier change of %s, which was undone; give this one a reason of its own", f.Subject)
		} else if err := w.Waive(f.Waiver(reason)); err != nil {
			return rep, err
		}
		rep.Results = append(rep.Results, r)
	}
	return rep, nil
}

// about returns the findings on a subject that the user spelled: exactly, or as a
// fixture's path from the shell, or as the end of one setting's key.
func (q *inquiry) about(c *corpus.Corpus, subject string) []*finding.Finding {
	onFixture, _ := q.sorted()
	inside, _ := c.Inside(subject)
	for _, fixture := range []string{path.Clean(filepath.ToSlash(subject)), inside} {
		if findings := onFixture[fixture]; len(findings) > 0 {
			return findings
		}
	}
	exact := func(f *finding.Finding) bool {
		return f.Subject == subject || f.Subject == inside || "releases."+f.Subject == subject
	}
	short := func(f *finding.Finding) bool {
		return !f.OnFixture && f.Status == report.RulesChanged && (strings.HasSuffix(f.Subject, "."+subject) || inside == manifest.SettingsFile || subject == manifest.SettingsFile)
	}
	for _, matches := range []func(*finding.Finding) bool{exact, short} {
		var findings []*finding.Finding
		for i := range q.findings {
			if f := &q.findings[i]; matches(f) {
				findings = append(findings, f)
			}
		}
		if len(findings) > 0 && !slices.ContainsFunc(findings, func(f *finding.Finding) bool { return f.Subject != findings[0].Subject }) {
			return findings
		}
	}
	return nil
}

// subjects lists some that do have a finding, as the end of a message.
func (q *inquiry) subjects() string {
	var open []string
	for i := range q.findings {
		if _, excused := q.excuse(&q.findings[i]); !excused && len(open) < 10 && !slices.Contains(open, q.findings[i].Subject) {
			open = append(open, q.findings[i].Subject)
		}
	}
	if len(open) == 0 {
		return ""
	}
	return "; it has findings on: " + strings.Join(open, ", ")
}
