//go:build e2e

// Package bazel_test runs the rules, the Gazelle extension and `icecore affected`
// under a real Bazel, in copies of this repository.
package bazel_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// workspace is a checkout with an output base of its own.
type workspace struct {
	dir   string // where commands start
	bazel string
}

// checkout commits this repository's working tree, as it is, to a new repository.
func checkout(t testing.TB) string {
	root, err := filepath.Abs("../../../..")
	require.NoError(t, err)
	dir := t.TempDir()
	files := (&workspace{dir: root}).must(t, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(strings.TrimSuffix(files, "\x00"), "\x00") {
		info, err := os.Stat(filepath.Join(root, name))
		if errors.Is(err, os.ErrNotExist) {
			continue
		}
		require.NoError(t, err)
		content, err := os.ReadFile(filepath.Join(root, name))
		require.NoError(t, err)
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, info.Mode()))
	}
	w := &workspace{dir: dir}
	w.must(t, "git", "init", "--quiet")
	w.commit(t)
	return dir
}

// shortLived spares a server the optimising compiler, which pays only in a long run.
const shortLived = "startup --host_jvm_args=-XX:TieredStopAtLevel=1"

// open gives the workspace in a folder of a checkout an empty output base, and further rc lines.
func open(t testing.TB, checkout, folder string, rc ...string) *workspace {
	w := &workspace{dir: filepath.Join(checkout, folder), bazel: filepath.Join(checkout, "tools/bazel")}
	rc = append(rc, "startup --output_base="+filepath.Join(t.TempDir(), "base"), "startup --max_idle_secs=600", "common --noshow_progress")
	w.write(t, "user.bazelrc", strings.Join(rc, "\n")+"\n")
	t.Cleanup(func() { w.must(t, w.bazel, "clean", "--expunge") }) // It stops the server, too.
	return w
}

// try runs a command, and returns its output, what it printed in all, and its exit code.
func (w *workspace) try(t testing.TB, command ...string) (stdout, all string, code int) {
	var out, errs bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.dir, &out, &errs
	err := cmd.Run()
	require.NotNil(t, cmd.ProcessState, "%v", err)
	return out.String(), out.String() + errs.String(), cmd.ProcessState.ExitCode()
}

func (w *workspace) must(t testing.TB, command ...string) string {
	t.Helper()
	stdout, all, code := w.try(t, command...)
	require.Zero(t, code, "%q\n%s", command, all)
	return stdout
}

func (w *workspace) run(t testing.TB, target string, args ...string) string {
	t.Helper()
	return w.must(t, append([]string{w.bazel, "run", target, "--"}, args...)...)
}

func (w *workspace) gazelle(t testing.TB) {
	t.Helper()
	w.run(t, "//:gazelle")
}

func (w *workspace) commit(t testing.TB) {
	w.must(t, "git", "add", "--all")
	w.must(t, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0", "commit", "--quiet", "--no-gpg-sign", "--message=test")
}

// restoreAfter puts the last commit back when the test ends.
func (w *workspace) restoreAfter(t testing.TB) {
	t.Cleanup(func() {
		w.must(t, "git", "reset", "--quiet", "--hard")
		w.must(t, "git", "clean", "--quiet", "-fd")
	})
}

func (w *workspace) read(t testing.TB, name string) string {
	content, err := os.ReadFile(filepath.Join(w.dir, name))
	require.NoError(t, err)
	return string(content)
}

func (w *workspace) write(t testing.TB, name, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(w.dir, name)), 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o666))
}

func (w *workspace) replace(t testing.TB, name, old, now string) {
	content := w.read(t, name)
	require.Contains(t, content, old, name)
	w.write(t, name, strings.Replace(content, old, now, 1))
}

// record is Bazel's own account of one `bazel test`, from its build events.
type record struct {
	output string
	code   int
	// Each holds labels, in order. A test either ran or came from a cache.
	all, ran, remoteHits, failed []string
	// files holds each test's test.log and test.xml, where they are local.
	files map[string]map[string]string
	// runners counts the actions by where their result came from.
	runners map[string]int
}

type event struct {
	ID         struct{ TestResult struct{ Label string } }
	TestResult *struct {
		Status           string
		CachedLocally    bool
		ExecutionInfo    struct{ CachedRemotely bool }
		TestActionOutput []struct{ Name, URI string }
	}
	BuildMetrics struct {
		ActionSummary struct {
			RunnerCount []struct {
				Name  string
				Count int
			}
		}
	}
}

func (w *workspace) test(t testing.TB, args ...string) record {
	t.Helper()
	file := filepath.Join(t.TempDir(), "events.json")
	r := record{files: map[string]map[string]string{}, runners: map[string]int{}}
	_, r.output, r.code = w.try(t, append([]string{w.bazel, "test", "--build_event_json_file=" + file, "--nobuild_event_json_file_path_conversion"}, args...)...)
	require.Contains(t, []int{0, 3}, r.code, "the build failed:\n%s", r.output)
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	for line := range bytes.Lines(content) {
		var e event
		require.NoError(t, json.Unmarshal(line, &e))
		for _, runner := range e.BuildMetrics.ActionSummary.RunnerCount {
			r.runners[runner.Name] = runner.Count
		}
		if e.TestResult != nil {
			r.add(t, e)
		}
	}
	for _, labels := range [][]string{r.all, r.ran, r.remoteHits, r.failed} {
		slices.Sort(labels)
	}
	return r
}

func (r *record) add(t testing.TB, e event) {
	label, result := e.ID.TestResult.Label, e.TestResult
	r.all = append(r.all, label)
	switch {
	case result.CachedLocally:
	case result.ExecutionInfo.CachedRemotely:
		r.remoteHits = append(r.remoteHits, label)
	default:
		r.ran = append(r.ran, label)
	}
	if result.Status != "PASSED" {
		r.failed = append(r.failed, label)
	}
	r.files[label] = map[string]string{}
	for _, output := range result.TestActionOutput {
		uri, err := url.Parse(output.URI)
		require.NoError(t, err)
		if content, err := os.ReadFile(uri.Path); err == nil {
			r.files[label][output.Name] = string(content)
		}
	}
}

func (r record) log(label string) string { return r.files[label]["test.log"] }

// under returns the labels that start with the prefix.
func under(prefix string, labels []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return !strings.HasPrefix(label, prefix) })
}

// programs is the folder for what the tests build.
var programs string

func TestMain(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "icecore-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(programs)
	m.Run()
}

// icecore returns the path of the command, which it builds once.
func icecore(t testing.TB) string {
	program := filepath.Join(programs, "icecore")
	if _, err := os.Stat(program); err != nil {
		(&workspace{}).must(t, "go", "build", "-o", program, "../../../cmd/icecore")
	}
	return program
}
