package affected

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// Graph is the targets of a workspace and who depends on whom, for every
// configuration at once.
type Graph struct {
	targets    map[string]target
	dependents map[string][]string
	// labels holds, by package, each label that is declared or depended on.
	labels map[string][]string
}

type target struct {
	kind   string // a rule's class, or "package_group"
	source bool
	test   bool
}

// queried is one line of `bazel query --output=streamed_jsonproto`.
type queried struct {
	Rule *struct {
		Name, RuleClass string
		RuleInput       []string
		Attribute       []struct {
			Name            string
			StringListValue []string
		}
	}
	SourceFile    *struct{ Name string }
	PackageGroup  *struct{ Name string }
	GeneratedFile *struct{ Name, GeneratingRule string }
}

// ReadGraph reads the output of the query that [Query] runs.
func ReadGraph(r io.Reader) (*Graph, error) {
	g := &Graph{targets: map[string]target{}, dependents: map[string][]string{}, labels: map[string][]string{}}
	for lines := json.NewDecoder(r); ; {
		var q queried
		if err := lines.Decode(&q); err == io.EOF {
			break
		} else if err != nil {
			return nil, fmt.Errorf("cannot read the output of bazel query: %w", err)
		}
		switch {
		case q.Rule != nil:
			t := target{kind: q.Rule.RuleClass, test: strings.HasSuffix(q.Rule.RuleClass, "_test")}
			for _, attribute := range q.Rule.Attribute {
				if attribute.Name == "tags" && slices.Contains(attribute.StringListValue, "manual") {
					t.test = false
				}
			}
			g.add(q.Rule.Name, t, q.Rule.RuleInput...)
		case q.SourceFile != nil:
			g.add(q.SourceFile.Name, target{source: true})
		case q.PackageGroup != nil:
			g.add(q.PackageGroup.Name, target{kind: "package_group"})
		case q.GeneratedFile != nil:
			g.add(q.GeneratedFile.Name, target{}, q.GeneratedFile.GeneratingRule)
		}
	}
	for label := range g.dependents {
		if _, declared := g.targets[label]; !declared && strings.HasPrefix(label, "//") {
			g.add(label, target{})
		}
	}
	return g, nil
}

func (g *Graph) add(label string, t target, inputs ...string) {
	label = asUTF8(label)
	g.targets[label] = t
	pkg, _ := splitLabel(label)
	g.labels[pkg] = append(g.labels[pkg], label)
	for _, input := range inputs {
		input = asUTF8(input)
		g.dependents[input] = append(g.dependents[input], label)
	}
}

// asUTF8 undoes Bazel 7's habit of giving each byte of a label as one character.
func asUTF8(label string) string {
	raw := make([]byte, 0, len(label))
	for _, r := range label {
		if r > 0xff {
			return label
		}
		raw = append(raw, byte(r))
	}
	if !utf8.Valid(raw) {
		return label
	}
	return string(raw)
}

func splitLabel(label string) (pkg, name string) {
	pkg, name, _ = strings.Cut(strings.TrimPrefix(label, "//"), ":")
	return pkg, name
}

// sourcesByPath returns the labels of source files by their path in the
// workspace. A symlink is also listed under the file that it leads to.
func (g *Graph) sourcesByPath(workspace string) map[string][]string {
	if root, err := filepath.EvalSymlinks(workspace); err == nil {
		workspace = root
	}
	sources := map[string][]string{}
	for label, t := range g.targets {
		if !t.source {
			continue
		}
		file := path.Join(splitLabel(label))
		sources[file] = append(sources[file], label)
		if resolved, err := filepath.EvalSymlinks(filepath.Join(workspace, file)); err == nil {
			if rel, err := filepath.Rel(workspace, resolved); err == nil && filepath.ToSlash(rel) != file {
				sources[filepath.ToSlash(rel)] = append(sources[filepath.ToSlash(rel)], label)
			}
		}
	}
	return sources
}

// reach returns the labels and all that depends on them, in order.
func (g *Graph) reach(labels []string) []string {
	seen := map[string]bool{}
	for queue := slices.Clone(labels); len(queue) > 0; queue = queue[1:] {
		if label := queue[0]; !seen[label] {
			seen[label] = true
			queue = append(queue, g.dependents[label]...)
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

func (g *Graph) everything(why string) Selection {
	selection := Selection{Targets: []string{}, Everything: why}
	for label, t := range g.targets {
		if t.test {
			selection.Targets = append(selection.Targets, label)
		}
	}
	slices.Sort(selection.Targets)
	return selection
}
