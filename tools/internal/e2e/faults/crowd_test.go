//go:build e2e && linux

package faults

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const crowd = 8

// atOnce starts a script for each of the crowd, with its number as $1.
func (p *project) atOnce(script string) (outcomes [crowd]outcome) {
	var all sync.WaitGroup
	for i := range outcomes {
		cmd := p.command("sh", "-ec", script, "sh", fmt.Sprint(i))
		all.Go(func() {
			out, _ := cmd.CombinedOutput() // The exit code tells.
			outcomes[i] = outcome{cmd.ProcessState.ExitCode(), string(out)}
		})
	}
	all.Wait()
	return outcomes
}

func TestEightWritersLoseNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh(`rm -r c`)
	waited := false
	for _, o := range p.atOnce(`
		icecore init c -- grep -rh '}$' {}
		icecore area "own$1" --kind derived
		mkdir "in$1"; for n in 1 2 3; do echo "{\"$1\":$n}" >"in$1/$n"; done
		icecore add --each "in$1/." --area "own$1" --from test
		icecore add old samples/db --from test
		icecore derive patch derived/old --as "own$1/patched" --splice "7:1:3$1"
		icecore release "r$1" --commit v1
		icecore mine 'samples/?' --tags 'v*'
		icecore retire "own$1/3" --reason test`) {
		require.Zero(t, o.code, o.output)
		waited = waited || strings.Contains(o.output, "waiting for another icecore")
	}
	assert.True(t, waited, "the writers never met")
	p.requireTidy()
	report := p.must("check", "--format", "json")
	assert.Equal(t, 4+3*crowd, strings.Count(report, `"status":"ok"`))
	assert.Equal(t, crowd, strings.Count(report, `"status":"retired"`))
	for i := range crowd {
		assert.Contains(t, p.read("c/.gitignore"), fmt.Sprintf("!/own%d/**", i))
		assert.Regexp(t, fmt.Sprintf(`\[releases\."?r%d"?\]`, i), p.read("c/corpus.toml"))
	}
	p.must("verify")
}

func TestEightWritersWantOnePath(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	var winners []string
	for i, o := range p.atOnce(`mkdir "in$1"; echo "{\"by\":$1}" >"in$1/new"; icecore add "in$1/new" --from test`) {
		if o.code == 0 {
			winners = append(winners, fmt.Sprintf("{\"by\":%d}\n", i))
		} else {
			assert.Equal(t, 1, o.code)
			assert.Contains(t, o.output, "other bytes are frozen under this path")
		}
	}
	assert.Equal(t, []string{p.read("c/derived/new")}, winners)
	p.must("check")
}

func TestEightWritersAcceptOneChange(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.set(`run = ["tr", "0", "1"]`)
	for _, o := range p.atOnce(`icecore accept --reason "by $1"`) {
		assert.Zero(t, o.code, o.output)
	}
	assert.Equal(t, 1, strings.Count(p.read("c/entries/derived/old.toml"), "[[change]]"))
	p.must("check")
}

func TestEightWritersGenerateABaseline(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh(baselineScript + `sed -i 's|"cat", "../summary"|"printenv", "SUMMARY"|' c/baseline.toml
		SUMMARY=$(cat summary) icecore baseline generate c`)
	for _, o := range p.atOnce(`SUMMARY=$(sed "s/:4/:1$1/" summary) icecore baseline generate c --force --reason "by $1"`) {
		require.Zero(t, o.code, o.output)
	}
	for i := range crowd {
		assert.Contains(t, p.read("c/baseline.toml"), fmt.Sprint("by ", i))
	}
	p.requireTidy()
}
