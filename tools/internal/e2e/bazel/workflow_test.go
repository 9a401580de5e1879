//go:build e2e

package bazel_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestWorkflowUsesBothLists runs the workflow's own scripts, with stand-ins for Bazel and go.
func TestWorkflowUsesBothLists(t *testing.T) {
	workflow := (&workspace{dir: "../../../.."}).read(t, ".github/workflows/ci.yml")
	script := func(verb string) string {
		step := regexp.MustCompile(`- name: ` + verb + ` what was selected.*\n +run: \|\n((?: {10}.*\n)+)`).FindStringSubmatch(workflow)
		require.NotNil(t, step, verb)
		return step[1]
	}
	const verify = "run ./tools/cmd/icecore verify --format github --base abc -- "
	for _, c := range []struct{ reason, selection, tested, verified string }{
		{"both lists are followed", `{"targets":["//a:x","//a:y"],"corpora":["a"]}`, "//a:x\n//a:y\n", verify + "a\n"},
		{"empty lists start nothing", `{"targets":[],"corpora":[]}`, "", ""},
		{"a corpus that is gone needs the whole tree", `{"targets":[],"corpora":["a","gone"]}`, "", verify + ".\n"},
		{"without a selection, all is checked", "", "//...\n", verify + ".\n"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			w := &workspace{dir: t.TempDir()}
			w.write(t, "a/corpus.toml", "")
			for name, body := range map[string]string{"tools/bazel": `cat "${3#--target_pattern_file=}"`, "tools/go": `echo "$@"`} {
				w.write(t, name, "#!/bin/sh\n"+body+"\n")
				require.NoError(t, os.Chmod(filepath.Join(w.dir, name), 0o755))
			}
			if c.selection != "" {
				w.write(t, "affected.json", c.selection)
			}
			run := func(verb string) string {
				return w.must(t, "env", "BASE=abc", "RUNNER_TEMP="+w.dir, "GITHUB_WORKSPACE="+w.dir,
					"PATH="+filepath.Join(w.dir, "tools")+":"+os.Getenv("PATH"), "bash", "-eo", "pipefail", "-c", script(verb))
			}
			assert.Equal(t, c.tested, run("Test"))
			assert.Equal(t, c.verified, run("Verify"))
		})
	}
}
