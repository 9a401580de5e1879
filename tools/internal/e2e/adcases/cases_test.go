//go:build e2e

// Package adcases checks the .ad decoder against things outside its package:
// scripts with the results that agent-device gave, the project's own corpus,
// and the format's page in the manual.
package adcases

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/icecore-dev/icecore/decoder"
)

const root = "../../../.."

type outsideCase struct {
	File        string
	Verdict     decoder.Outcome
	Value       json.RawMessage
	Site, Hint  string
	VerdictOnly bool `json:"verdict_only"`
}

type answer struct {
	Outcome             decoder.Outcome
	Value               json.RawMessage
	Code, Site, Message string
}

func TestAgreesWithAgentDevice(t *testing.T) {
	data := filepath.Join(root, "../shared/data/ad")
	if _, err := os.Stat(data); errors.Is(err, fs.ErrNotExist) {
		t.Skipf("skipped: %s is absent", data)
	}
	program := filepath.Join(t.TempDir(), "adscript.exe")
	out, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, root+"/decoder/cmd/adscript").CombinedOutput()
	require.NoError(t, err, "%s", out)

	for set, size := range map[string]int{"upstream": 24, "edge": 229} {
		dir := filepath.Join(data, set)
		list, err := os.ReadFile(filepath.Join(dir, "cases.json"))
		require.NoError(t, err)
		var cases []outsideCase
		require.NoError(t, json.Unmarshal(list, &cases))
		require.Len(t, cases, size)

		for i, got := range serve(t, program, dir, cases) {
			t.Run(set+"/"+cases[i].File, func(t *testing.T) {
				compare(t, cases[i], got)
				compareAlone(t, program, filepath.Join(dir, cases[i].File), got)
			})
		}
	}
}

// serve puts all the cases to one worker, so that state left by one would show in the next.
func serve(t *testing.T, program, dir string, cases []outsideCase) []answer {
	t.Helper()
	var requests bytes.Buffer
	for _, c := range cases {
		script, err := os.ReadFile(filepath.Join(dir, c.File))
		require.NoError(t, err)
		require.NoError(t, json.NewEncoder(&requests).Encode(map[string]any{"name": c.File, "data": script}))
	}
	worker := exec.CommandContext(t.Context(), program, "serve")
	worker.Stdin = &requests
	out, err := worker.Output()
	require.NoError(t, err)

	lines := bytes.Split(bytes.TrimSpace(out), []byte("\n"))
	require.Len(t, lines, 1+len(cases))
	answers := make([]answer, len(cases))
	for i := range answers {
		require.NoError(t, json.Unmarshal(lines[1+i], &answers[i]))
	}
	return answers
}

func compare(t *testing.T, want outsideCase, got answer) {
	t.Helper()
	require.Equal(t, want.Verdict, got.Outcome, got.Message)
	switch {
	case want.VerdictOnly:
	case want.Verdict == decoder.Readable:
		assert.JSONEq(t, string(want.Value), string(got.Value))
	default:
		assert.Equal(t, "INVALID_ARGS", got.Code)
		assert.Equal(t, want.Site, got.Site)
		assert.Contains(t, got.Message, want.Hint)
	}
}

// compareAlone checks that `adscript FILE` says what the worker said.
func compareAlone(t *testing.T, program, file string, want answer) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, file)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if want.Outcome == decoder.Readable {
		require.NoError(t, err)
		assert.JSONEq(t, string(want.Value), stdout.String())
		return
	}
	assert.Equal(t, 1, cmd.ProcessState.ExitCode())
	assert.Equal(t, want.Message+"\n", stderr.String())
}
