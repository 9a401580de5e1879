package targets

import (
	"fmt"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"
)

// Departures says, one line each, how a BUILD file lacks or departs from the
// targets. It goes by name, since people may wrap a rule in a macro of their own.
func Departures(file *rule.File, want []Target) (lines []string) {
	calls := ByName(file)
	for _, target := range want {
		call, ok := calls[target.Name]
		if !ok {
			lines = append(lines, fmt.Sprintf("it lacks the %s %q", target.Kind, target.Name))
			continue
		}
		for _, attr := range target.Mendable(call) {
			lines = append(lines, fmt.Sprintf("%q has a stale %s", target.Name, attr))
		}
	}
	return lines
}

// ByName returns the calls of a BUILD file, which may be nil, by their name.
func ByName(file *rule.File) map[string]*rule.Rule {
	calls := map[string]*rule.Rule{}
	if file != nil {
		for _, call := range file.Rules {
			calls[call.Name()] = call
		}
	}
	return calls
}

// NewCall returns a call that has the target's kind and name, and no attribute yet.
func (t Target) NewCall() *rule.Rule {
	call := rule.NewRule(t.Kind, t.Name)
	call.SetAttr("name", text(t.Name))
	return call
}

// Mendable returns the stale attributes of a call that no "# keep" comment protects.
func (t Target) Mendable(call *rule.Rule) []string {
	if call.ShouldKeep() {
		return nil
	}
	return slices.DeleteFunc(t.Stale(call), func(attr string) bool {
		comments := call.AttrComments(attr)
		return comments != nil && (rule.ShouldKeep(&build.Ident{Comments: *comments}) || rule.ShouldKeep(call.Attr(attr)))
	})
}
