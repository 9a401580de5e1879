package runner

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRuntimeCrashes(t *testing.T) {
	crashes := func(output string) bool { return newCrashes(nil).in([]byte(output)) }
	for runtime, output := range map[string]string{
		"Python":               "Traceback (most recent call last):\n  File \"d.py\", line 1, in <module>\nKeyError: 1\n",
		"Python syntax":        "  File \"d.py\", line 1\n    x(\nSyntaxError: '(' was never closed\n",
		"go run":               "panic: boom\n\ngoroutine 1 [running]:\nmain.main()\nexit status 2\n",
		"Python group":         "  + Exception Group Traceback (most recent call last):\n  |   File \"d.py\", line 1, in <module>\n",
		"go run, killed":       "signal: killed\n",
		"go run, not compiled": "# example.com/dec\n../dec/main.go:5:2: undefined: oops\n",
		"dash":                 "Segmentation fault\n",
		"bash":                 "d.sh: line 2:  4711 Segmentation fault      ./dec\n",
		"C++":                  "terminate called after throwing an instance of 'std::bad_alloc'\n",
		"core":                 "Aborted (core dumped)\n",
		"JVM":                  "Exception in thread \"main\" java.lang.NullPointerException\n",
		"Rust":                 "\nthread 'main' (4711) panicked at src/main.rs:2:5:\n",
		"Node.js":              "TypeError: x is not a function\n    at Object.<anonymous> (d.js:1:1)\n\nNode.js v20.0.0\n",
		".NET":                 "Unhandled exception. System.FormatException: no\r\n",
		"Ruby":                 "d.rb:3:in 'Integer#/': divided by 0 (ZeroDivisionError)\n",
		"PHP":                  "PHP Fatal error:  Uncaught TypeError: no\n",
		"ASan":                 "==12==ERROR: AddressSanitizer: heap-buffer-overflow\n",
		"UBSan":                "d.c:3:7: runtime error: signed integer overflow\n",
	} {
		assert.True(t, crashes(output), runtime)
	}
	for _, refusal := range []string{
		"fatal error: not a database", "line 3: unknown command 'panic'", "SyntaxError: unexpected token at 3:7", "a.toml:3:7: error: expected a value",
	} {
		assert.False(t, crashes(refusal), refusal)
	}
}
