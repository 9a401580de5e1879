//go:build e2e

// Package docs holds the manual against the product.
//
// A fenced block whose info string has "file=NAME" is written to that file. One
// with "console run" is a shell session: each line that starts with "$ " is run, and
// must print the lines below it, where "…" stands for any text, or alone for any
// lines. A page's blocks run in order, in one shell and a fresh folder.
package docs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/icecore-dev/icecore/tools/internal/e2e"
)

// pages returns the text of every Markdown file of the repository, by its path.
func pages(t *testing.T) map[string]string {
	all := map[string]string{}
	listed := e2e.Run(t, e2e.Root(), "git", "ls-files", "--cached", "--others", "--exclude-standard", "--", "*.md", ":!fixtures")
	for name := range strings.FieldsSeq(listed.Exits(0).Stdout) {
		text, err := os.ReadFile(filepath.Join(e2e.Root(), name))
		require.NoError(t, err)
		all[name] = string(text)
	}
	require.NotEmpty(t, all)
	return all
}

var fenced = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")

// step is one command of a session, and what it must print.
type step struct{ command, output string }

const separator = "--- end of step ---\n"

// session returns a page's blocks as one script that prints the separator after each step.
func session(page string) (script string, steps []step) {
	for _, block := range fenced.FindAllStringSubmatch(page, -1) {
		info, body := block[1], block[2]
		if _, name, ok := strings.Cut(info, " file="); ok {
			script += fmt.Sprintf("mkdir -p %q\ncat >%q <<'END_OF_FILE'\n%sEND_OF_FILE\n", filepath.Dir(name), name, body)
		}
		if info != "console run" {
			continue
		}
		first := len(steps)
		for line := range strings.Lines(body) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				steps = append(steps, step{command: command})
			} else if last := &steps[len(steps)-1]; strings.HasSuffix(last.command, "\\\n") {
				last.command += line
			} else {
				last.output += line
			}
		}
		for _, s := range steps[first:] {
			script += fmt.Sprintf("%sstatus=$?; printf -- %q; (exit $status)\n", s.command, separator)
		}
	}
	return script, steps
}

func pattern(output string) string {
	var want strings.Builder
	for line := range strings.Lines(output) {
		if line == "…\n" {
			want.WriteString(`(.*\n)*`)
		} else {
			want.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
		}
	}
	return `\A` + want.String() + `\z`
}

func TestExamples(t *testing.T) {
	bin := filepath.Dir(e2e.Build(t, "tools/cmd/icecore"))
	e2e.Write(t, filepath.Join(bin, "gitconfig"), "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	ran := 0
	for name, page := range pages(t) {
		script, steps := session(page)
		if len(steps) == 0 {
			continue
		}
		ran++
		t.Run(name, func(t *testing.T) {
			result := e2e.Run(t, t.TempDir(), "env", "PATH="+bin+":"+os.Getenv("PATH"), "ICECORE_SRC="+e2e.Root(),
				"GIT_CONFIG_GLOBAL="+filepath.Join(bin, "gitconfig"), "bash", "-c", "exec 2>&1\n"+script)
			printed := strings.Split(result.Stdout, separator)
			require.Len(t, printed, len(steps)+1, result.Stdout)
			for i, s := range steps {
				require.True(t, regexp.MustCompile(pattern(s.output)).MatchString(printed[i]), "$ %sprinted:\n%s\nand the page shows:\n%s", s.command, printed[i], s.output)
			}
		})
	}
	require.NotZero(t, ran)
}
