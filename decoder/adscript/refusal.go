package adscript

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Code classifies every refusal of the format.
const Code = "INVALID_ARGS"

// Refusal is the error for a script that the format does not allow.
type Refusal struct {
	// Site names the check that failed. It is one of [Sites].
	Site string
	// Line is the offending line, counted from 1.
	Line int
	// Message is complete as it stands.
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Sites returns the name of every check that can refuse a script, sorted.
func Sites() []string { return slices.Sorted(slices.Values(siteNames)) }

type site string

var siteNames []string

func newSite(name string) site {
	siteNames = append(siteNames, name)
	return site(name)
}

var (
	quoteUnclosed = newSite("quote-unclosed")
	quoteInvalid  = newSite("quote-invalid")

	contextDuplicate = newSite("context-duplicate")
	contextConflict  = newSite("context-conflict")
	envAfterAction   = newSite("env-after-action")
	envMalformed     = newSite("env-malformed")
	envKeyInvalid    = newSite("env-key-invalid")
	envKeyReserved   = newSite("env-key-reserved")
	envValueInvalid  = newSite("env-value-invalid")
	envDuplicate     = newSite("env-duplicate")

	openSurfaceInvalid       = newSite("open-surface-invalid")
	screenshotDensityInvalid = newSite("screenshot-density-invalid")
	screenshotScaleInvalid   = newSite("screenshot-scale-invalid")
	screenshotCropMissing    = newSite("screenshot-crop-missing")
	screenshotMaxSizeRemoved = newSite("screenshot-max-size-removed")
	recordMaxSizeRemoved     = newSite("record-max-size-removed")

	swipeRetiredDuration        = newSite("swipe-retired-duration")
	gestureFlingRetiredDuration = newSite("gesture-fling-retired-duration")
	gestureSwipeRetiredDuration = newSite("gesture-swipe-retired-duration")
	gestureRotateRetiredSpeed   = newSite("gesture-rotate-retired-velocity")
	gestureTooMany              = newSite("gesture-too-many")
	gestureTapArity             = newSite("gesture-tap-arity")
	gestureForeignFlag          = newSite("gesture-foreign-flag")

	targetTooLarge            = newSite("target-too-large")
	targetJSONInvalid         = newSite("target-json-invalid")
	targetNotObject           = newSite("target-not-object")
	targetRoleMissing         = newSite("target-role-missing")
	targetFieldNotString      = newSite("target-field-not-string")
	targetFieldTooLong        = newSite("target-field-too-long")
	targetAncestryNotArray    = newSite("target-ancestry-not-array")
	targetAncestryTooLong     = newSite("target-ancestry-too-long")
	targetFieldNotObject      = newSite("target-field-not-object")
	targetIndexInvalid        = newSite("target-index-invalid")
	targetRectInvalid         = newSite("target-rect-invalid")
	targetVerificationInvalid = newSite("target-verification-invalid")
	targetsTooLarge           = newSite("targets-too-large")
	targetsJSONInvalid        = newSite("targets-json-invalid")
	targetsNotObject          = newSite("targets-not-object")
	targetsSideMissing        = newSite("targets-side-missing")

	annotationThenBlank      = newSite("annotation-then-blank")
	annotationThenComment    = newSite("annotation-then-comment")
	annotationThenAnnotation = newSite("annotation-then-annotation")
	annotationThenEnv        = newSite("annotation-then-env")
	annotationThenContext    = newSite("annotation-then-context")
	annotationAtEnd          = newSite("annotation-at-end")
)

// refuse refuses the current line, with its number before the message.
func (p *parser) refuse(s site, format string, args ...any) *Refusal {
	return p.refuseExactly(s, "line %d: %s", p.line, fmt.Sprintf(format, args...))
}

// refuseExactly is for the messages that are part of the format, which other
// programs match character for character. Never reword one.
func (p *parser) refuseExactly(s site, format string, args ...any) *Refusal {
	return &Refusal{Site: string(s), Line: p.line, Message: fmt.Sprintf(format, args...)}
}

// shown is a piece of the script as a message quotes it. Unlike %q it leaves
// quotes and backslashes alone, since they are what the reader has to check.
func shown(text string) string {
	const limit = 500
	var b strings.Builder
	for i, r := range text {
		switch {
		case i >= limit:
			return b.String() + "..."
		case unicode.IsControl(r):
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
