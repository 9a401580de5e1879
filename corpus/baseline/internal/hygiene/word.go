package hygiene

import (
	"regexp"
	"slices"
	"strings"
)

// The limits of a short word, in bytes.
const (
	maxWord = 48
	maxPart = 20
)

var (
	version = regexp.MustCompile(`^v?\d{1,4}(\.\d{1,4}){1,2}(-[a-z]{1,8}\.?\d{0,4})?$`)
	camel   = regexp.MustCompile(`^([A-Z]{2,5}|[A-Z]?[a-z]+\d{0,3})([A-Z][a-z]+\d{0,3})*([A-Z]{2,4})?$`)
	acronym = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)
	hump    = regexp.MustCompile(`[A-Z]?[a-z]+\d*|[A-Z]+\d*|\d+`)
	// unspeakable is a run of consonants that no long name has.
	unspeakable = regexp.MustCompile(`[B-DF-HJ-NP-TV-XZ][^aeiouyA-Z\d]{3}|[^aeiouyA-Z\d]{5}`)
	// oneCase allows two runs of digits, as in chacha20poly1305.
	oneCase  = regexp.MustCompile(`^([A-Z]?[a-z]*\d*[a-z]*\d*[a-z]?|[A-Z]*\d*[A-Z]*\d*[A-Z]?)$`)
	oneStyle = regexp.MustCompile(`^([^A-Z]*|[^a-z]*|([A-Z][a-z]+[_-]?)+)$`)
	hexRun   = regexp.MustCompile(`^[0-9a-fA-F]{8,}$`)
	hexByte  = regexp.MustCompile(`^(0x)?[0-9a-fA-F]{2}$`)
	digest   = regexp.MustCompile(`^([a-z0-9]{1,12}:)?[0-9a-fA-F]{8,128}$`)
)

// IsWord reports whether s is a short word: a name such as "bad_checksum", "TargetError"
// or "crc32c", or a version. A sentence, an address and encoded bytes are none.
func IsWord(s string) bool {
	if len(s) > maxWord {
		return false
	}
	if version.MatchString(s) {
		return true
	}
	parts := strings.FieldsFunc(s, func(r rune) bool { return r == '_' || r == '-' })
	// A long name keeps to one style, and base64 does not.
	if strings.ContainsAny(s, "_-") && len(s) > maxPart && !oneStyle.MatchString(s) {
		return false
	}
	pairs := 0
	for _, part := range parts {
		if hexRun.MatchString(part) {
			return false
		}
		if len(part) > maxPart || !oneCase.MatchString(part) {
			return len(parts) == 1 && isCamel(part)
		}
		if hexByte.MatchString(part) {
			pairs++
		}
	}
	return pairs < 4
}

// isCamel tells camelCase from base64, whose humps are shorter and cannot be spoken.
func isCamel(s string) bool {
	pieces := humps(s)
	if !camel.MatchString(s) || slices.ContainsFunc(pieces, func(piece string) bool { return len(piece) > maxPart }) {
		return false
	}
	if len(s) <= maxPart {
		return len(s) >= 3*len(pieces)
	}
	return len(s) >= 4*len(pieces) && !unspeakable.MatchString(s)
}

// humps splits a name in any style into its words.
func humps(name string) []string {
	return hump.FindAllString(acronym.ReplaceAllString(name, "${1}_$2"), -1)
}

// What the words of a key, joined by underscores, may say.
var (
	forbidden = `(payload|plain_?text|cipher_?text|secret|password|passphrase|nonce|proof|destination|auth_?tag|` +
		`(raw|encoded|decoded)_?bytes|(derived|write|private|secret|session|master|api)_?key|(api|access|auth|bearer|refresh|session)_?token|key_material)s?`
	// mentions is a key that speaks of forbidden material, and names one that is the material.
	mentions = regexp.MustCompile(`(^|_)` + forbidden + `(_|$)`)
	names    = regexp.MustCompile(`(^|_)` + forbidden + `(_(base|material|raw|data|value|text|hex|b64|base64))*$`)
	// describes is a key for a fact about something, such as "payload_size_bucket".
	describes = regexp.MustCompile(`_(bucket|class|kind|type|mode|status|state|result|hygiene|count|length|len|size|hash|digest|sha256)(s|es)?$`)
)

// sensitive reports whether a value of the given JSON kind is forbidden under key.
func sensitive(key string, kind byte) bool {
	words := strings.ToLower(strings.Join(humps(key), "_"))
	switch kind {
	case 't', 'f', 'n':
		return false
	case '0':
		return names.MatchString(words) && !strings.HasSuffix(words, "bytes")
	}
	return mentions.MatchString(words) && !describes.MatchString(words)
}
