package plain

import "bytes"

// JSON escapes "##[" in JSON text, since that starts a command in the log of a GitHub job. It can
// only occur inside a string.
func JSON(text []byte) []byte {
	if !bytes.Contains(text, []byte("##[")) {
		return text
	}
	return bytes.ReplaceAll(text, []byte("##["), []byte(`##\u005b`))
}

// JSONLine is [JSON] with a line feed at the end.
func JSONLine(text []byte) []byte { return append(JSON(text), '\n') }
