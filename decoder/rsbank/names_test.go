package rsbank

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each name here trips its own guard and no other, so dropping any one guard fails a case.
func TestEachNameGuardAlone(t *testing.T) {
	cases := map[string][]string{
		"is empty":                               {""},
		"is not UTF-8":                           {"a\xff.wav"},
		"is longer than 255 bytes":               {strings.Repeat("a", 256), strings.Repeat("é", 128)},
		"holds a slash":                          {"../evil.wav", "sub/evil.wav", "/evil.wav"},
		"holds a backslash":                      {`..\evil.wav`, `\\srv\share\evil.wav`},
		"holds a colon":                          {"C:evil.wav", "a.wav:stream"},
		"holds a control character":              {"a\x00.wav", "a\n.wav", "a\x1f.wav", "a\x7f.wav", "a\u009f.wav"},
		"holds a character that Windows forbids": {"a<", "a>", `a"`, "a|", "a?", "a*"},
		"is a device on Windows":                 {"con", "PRN.wav", "Aux.a.b", "nul .wav", "com1.wav", "LPT9", "lpt0", "COM².wav", "conin$", "CONOUT$.x"},
		"ends with a dot":                        {"a.", "..."},
		"ends with a space":                      {"a.wav ", " "},
	}
	for problem, names := range cases {
		for _, name := range names {
			var fired []string
			for _, guard := range nameGuards {
				if guard.fires(name) {
					fired = append(fired, guard.problem)
				}
			}
			assert.Equal(t, []string{problem}, fired, "%q", name)
			assert.ErrorContains(t, checkName(name), problem)
		}
	}
	// These also end with a dot, so only the message can show their guard.
	assert.ErrorContains(t, checkName("."), "names a folder")
	assert.ErrorContains(t, checkName(".."), "names a folder")
	assert.Len(t, nameGuards, len(cases)+1, "a new guard needs a case")
}

func TestNamesInAPackage(t *testing.T) {
	for _, c := range []struct {
		reason  string
		names   []string
		refused bool
	}{
		{"a parent", []string{".."}, true},
		{"a Windows path", []string{`C:\Windows\evil.wav`}, true},
		{"a later entry is checked too", []string{"a.wav", `..\evil.wav`}, true},
		{"the same name", []string{"a.wav", "b.wav", "a.wav"}, true},
		{"another case", []string{"kick.wav", "KICK.WAV"}, true},
		{"another case beyond ASCII", []string{"é.wav", "É.wav"}, true},
		{"two lower cases of one letter", []string{"σ.wav", "ς.wav"}, true},
		{"folding is simple, a letter for a letter", []string{"maße.wav", "masse.wav"}, false},
		{"ordinary names", []string{"my kick (1).wav", "größe.wav", "太鼓.wav", " a", ".hidden", "a..b", "..a", "-a"}, false},
		{"near misses of devices", []string{"console.wav", "com10.wav", "a.con", "com.wav", "nul-2.wav"}, false},
		{"the longest name", []string{strings.Repeat("a", 255)}, false},
	} {
		t.Run(c.reason, func(t *testing.T) {
			_, err := readString(withNames(c.names...))
			if !c.refused {
				require.NoError(t, err)
				return
			}
			assert.Equal(t, "entry-name", refusalOf(t, err).Site)
		})
	}
}

var (
	absolutePaths = []string{"/etc/evil.wav", `\evil.wav`, `C:\Windows\evil.wav`, "c:/evil.wav", "C:evil.wav", `\\srv\share\evil.wav`, "//srv/share/evil.wav", `\\?\C:\evil.wav`}
	climbingPaths = []string{"..", "../evil.wav", "bank/../../evil.wav", `bank\..\evil.wav`, `bank/..\evil.wav`, "bank/..", "bank//../a"}
	innocentPaths = []string{"bank/kick.wav", `bank\kick.wav`, "./kick.wav", "a..b/..c/d..", "take 1: loud.wav", ""}
)

func TestEachPathGuardAlone(t *testing.T) {
	modelCheck := func(path string) error { return Model{[]Sample{{RelativePath: path}}}.check("a") }
	for _, path := range absolutePaths {
		assert.ErrorContains(t, checkPath(path), "is absolute", "the codec's guard, on %q", path)
		assert.ErrorContains(t, modelCheck(path), "is absolute", "the model's guard, on %q", path)
	}
	for _, path := range climbingPaths {
		assert.ErrorContains(t, checkPath(path), "climbs", path)
	}
	for _, path := range innocentPaths {
		assert.NoError(t, checkPath(path))
		assert.NoError(t, modelCheck(path))
	}
}

func TestBadPathsAreNeitherReadNorWritten(t *testing.T) {
	for _, path := range append(absolutePaths, climbingPaths...) {
		_, err := readString(edited(`"bank/kick.wav"`, jsonString(path)))
		assert.Equal(t, "sample-path", refusalOf(t, err).Site, path)

		bank := files{"kick.wav": kick, "bank.json": `{"samples":[{"file":"kick.wav","relativePath":` + jsonString(path) + `}]}`}
		dir := bank.writeTo(t, t.TempDir())
		assert.Equal(t, "sample-path", refusalOf(t, Export(t.Context(), dir, dir+"/out.rsbank")).Site, path)
		assert.Equal(t, bank, tree(t, dir))
	}
}
