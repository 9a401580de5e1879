//go:build e2e && linux

package faults

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// capped runs icecore with 512 MiB of memory and 20 seconds of a processor. Go ends
// with a trace when it has used up the first, and the kernel kills it after the second.
func (p *project) capped(command string) outcome {
	p.t.Helper()
	o := p.run(p.command("sh", "-c", "ulimit -d 524288; ulimit -t 20; exec icecore "+command))
	require.NotContains(p.t, o.output, "goroutine ")
	require.Less(p.t, len(o.output), 20_000, "the message repeats its input")
	return o
}

func (p *project) refuses(command string, code int, message string) {
	p.t.Helper()
	o := p.capped(command)
	assert.Equal(p.t, code, o.code, "%s\n%s", command, o.output)
	assert.Contains(p.t, o.output, message, command)
}

// inflate makes a file far larger than the cap, without using the disk.
func (p *project) inflate(name string) { require.NoError(p.t, os.Truncate(p.path(name), 8<<30)) }

func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func nested(levels int, open, end string) string {
	return strings.Repeat(open, levels) + "1" + strings.Repeat(end, levels)
}

func TestTheCapHolds(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.set(`max_output = "1GiB"`)
	o := p.run(p.command("sh", "-c", "ulimit -d 65536; exec icecore check --decoder yes"))
	assert.Regexp(t, "out of memory|cannot allocate memory|pthread_create failed", o.output)
}

func TestManifestsPastALimit(t *testing.T) {
	t.Parallel()
	corpus, baseline := newProject(t), newProject(t)
	corpus.sh(`git add .; git commit -qm corpus`)
	baseline.sh(baselineScript)
	for _, c := range []struct{ name, text, refusal string }{
		{"size", "", "larger than the limit of 2 MiB"},
		{"arrays", "x = " + nested(1_000_000, "[", "]"), "nested"},
		{"unclosed arrays", "x = " + strings.Repeat("[", 2_000_000), "nested"},
		{"inline tables", "x = " + nested(400_000, "{a=", "}"), "nested"},
		{"a dotted key", strings.Repeat("a.", 900_000) + "a = 1", "nested deeper than the limit of 16 levels"},
		{"keys", numbered(150_000, "k%d = 1\n"), "more keys and tables than the limit of 20000"},
		{"tables", numbered(100_000, "[releases.r%d]\n"), "more keys and tables than the limit of 20000"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			for file, commands := range map[string][]string{
				"c/corpus.toml":              {"check", "verify"},
				"c/entries/derived/old.toml": {"check", "retire derived/old --reason test"},
				"c/baseline.toml":            {"baseline verify c"},
			} {
				p := map[bool]*project{false: corpus, true: baseline}[file == "c/baseline.toml"].copy(t)
				if p.write(file, p.read(file)+c.text+"\n"); c.text == "" {
					p.inflate(file)
				}
				for _, command := range commands {
					p.refuses(command, 2, c.refusal)
				}
				p.remove()
			}
		})
	}
}

func TestGlobsAndPathsPastALimit(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("c/more/file", "")
	settings, glob := p.read("c/corpus.toml"), strings.Repeat("{,}", 40)+"x"
	for text, refusal := range map[string]string{
		"[areas.more]\nkind = 'mined'\nexclude = ['" + glob + "']": "more choices than the limit of 4096",
		"[policy]\ncover_releases = { tags = '" + glob + "' }":     "more choices than the limit of 4096",
		"[areas." + strings.Repeat("a", 4097) + "]":                "longer than the limit of 4096 bytes",
	} {
		p.write("c/corpus.toml", settings+text)
		p.refuses("check --bytes-only", 2, refusal)
	}
}

func TestStoredValuesPastALimit(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("c/entries/derived/old.json", nested(5_000_000, "[", "]"))
	p.refuses("check", 1, "holds another value")
	p.inflate("c/entries/derived/old.json")
	p.refuses("check", 2, "larger than the limit of 256 MiB")

	p.sh(baselineScript)
	p.write("c/demo-golden.json", `{"schema_version":1,"x":`+nested(5_000_000, "[", "]")+"}")
	p.refuses("baseline verify c", 2, "demo-golden.json")
	p.inflate("c/demo-golden.json")
	p.refuses("baseline verify c", 2, "larger than the limit of 64 MiB")
}

func TestOutputPastALimit(t *testing.T) {
	t.Parallel()
	const worker = `echo '{"protocol":1,"input":"bytes"}'; read -r request; `
	const answer = `printf '{"outcome":"readable","value":'; cat ../value; echo '}'`
	base := newProject(t)
	base.set(`timeout = "1h"`)
	base.set(`start_timeout = "1h"`)
	for _, c := range []struct {
		name, protocol, script, value string
		code                          int
		refusal                       string
	}{
		{"endless output", "exec", "yes", "", 1, "larger than the max_output of 64MiB"},
		{"endless errors", "exec", "yes >&2", "", 1, "larger than the max_output of 64MiB"},
		{"one level too many", "exec", "cat ../value", nested(5001, "[", "]"), 1, "limit of 5000 levels"},
		{"deep objects", "exec", "cat ../value", nested(2_000_000, `{"a":`, "}"), 1, "limit of 5000 levels"},
		{"a vast exponent", "exec", "cat ../value", "1e" + strings.Repeat("9", 1000), 1, "limit of 2^61"},
		{"an endless greeting", "worker", `tr '\0' x </dev/zero`, "", 3, "longer than the max_output of 64MiB"},
		{"an endless line", "worker", worker + `tr '\0' x </dev/zero`, "", 1, "larger than the max_output of 64MiB"},
		{"a level too many in a line", "worker", worker + answer, nested(5001, "[", "]"), 1, "limit of 5000 levels"},
		{"a deep line", "worker", worker + answer, nested(5_000_000, "[", "]"), 1, "limit of 5000 levels"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := base.copy(t)
			p.write("decoder", c.script)
			p.write("value", c.value)
			before, flags := p.tree(), " --decoder 'sh ../decoder' --decoder-protocol "+c.protocol
			p.refuses("check"+flags, c.code, c.refusal)
			p.refuses("add samples/a --from test"+flags, c.code, c.refusal)
			assert.Equal(t, before, p.tree())
		})
	}
}

func TestManyProgramsFloodAtOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.set(`timeout = "1h"`)
	p.sh(`for i in $(seq 8); do echo $i >many$i; done; icecore add many? --from test`)
	p.write("worker", `echo '{"protocol":1,"input":"bytes"}'; read -r request; cat /dev/zero`)
	for _, decoder := range []string{"'cat /dev/zero'", "'sh ../worker' --decoder-protocol worker"} {
		p.refuses("check --jobs 8 --decoder "+decoder, 1, "larger than the max_output of 64MiB")
	}
	p.write("c/corpus.toml", p.read("c/corpus.toml")+numbered(20, "[readers.r%d]\nrun = ['cat', '/dev/zero']\n"))
	p.refuses("check --run many1", 1, "20 crashed")
}

func TestWithinTheLimits(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.set(`run = ["cat"]`)
	p.write("c/corpus.toml", p.read("c/corpus.toml")+numbered(5000, "[releases.r%[1]d]\npackage = \"pkg:generic/x@%[1]d\"\n"))
	p.write("deep", nested(5000, "[", "]"))
	p.write("wide", "{"+numbered(200_000, `"field%d":[1.5,"text"],`)+`"last":0}`)
	for _, command := range []string{"add deep wide --from test", "check"} {
		o := p.capped(command)
		assert.Zero(t, o.code, o.output)
	}
}

func TestAValueNearMaxOutput(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.set(`run = ["cat"]`)
	p.write("large", "["+numbered(1_500_000, `{"id":%d,"n":"x"},`)+"0]\n")
	succeed := func(commands ...string) {
		for _, command := range commands {
			o := p.capped(command)
			assert.Zero(t, o.code, "%s\n%s", command, o.output)
		}
	}
	succeed("add large --from test", "show derived/large >/dev/null", "dump c >/dev/null")
	p.set(`run = ["sed", "s/:5,/:6,/"]`)
	succeed("accept derived/large --reason test")
}
