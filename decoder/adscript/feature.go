package adscript

import (
	"slices"
	"strings"
	"sync"
)

// Features returns the name of every form that a script can use, sorted.
func Features() []string { return slices.Sorted(slices.Values(featureNames)) }

// Features returns the names of the forms that the script uses, sorted.
func (s *Script) Features() []string { return s.appendFeatures([]string{}) }

func (s *Script) appendFeatures(names []string) []string {
	for _, f := range featuresByName() {
		if s.features[f] {
			names = append(names, featureNames[f])
		}
	}
	return names
}

// feature is an index into featureNames.
type feature uint8

type featureSet [256]bool

// featureNames is filled while the package is initialised: below, and by the
// tables of commands, gestures and context keys.
var featureNames []string

func newFeature(name string) feature {
	if len(featureNames) == len(featureSet{}) {
		panic("adscript: featureSet is too small for " + name)
	}
	featureNames = append(featureNames, name)
	return feature(len(featureNames) - 1)
}

var featuresByName = sync.OnceValue(func() []feature {
	order := make([]feature, len(featureNames))
	for i := range order {
		order[i] = feature(i)
	}
	slices.SortFunc(order, func(a, b feature) int { return strings.Compare(featureNames[a], featureNames[b]) })
	return order
})

var (
	usesBOM         = newFeature("text:bom")
	usesCRLF        = newFeature("text:crlf")
	usesInvalidUTF8 = newFeature("text:invalid-utf8")
	usesComment     = newFeature("text:comment")

	usesBare         = newFeature("quoting:bare")
	usesDouble       = newFeature("quoting:double")
	usesDoubleEscape = newFeature("quoting:double-escape")
	usesSingle       = newFeature("quoting:single")
	usesSingleEscape = newFeature("quoting:single-escape")
	usesSingleAsBare = newFeature("quoting:single-as-bare")
	usesQuotedEnv    = newFeature("quoting:env-value")

	usesContext = newFeature("directive:context")
	usesEnv     = newFeature("directive:env")

	usesRef              = newFeature("argument:ref")
	usesPinnedRef        = newFeature("argument:pinned-ref")
	usesRefLabel         = newFeature("argument:ref-label")
	usesCoordinates      = newFeature("argument:coordinates")
	usesJoined           = newFeature("argument:joined")
	usesVariable         = newFeature("argument:variable")
	usesFlagAsPositional = newFeature("argument:flag-as-positional")
	usesDroppedValue     = newFeature("argument:dropped-value")

	usesTarget       = newFeature("annotation:target-v1")
	usesTargets      = newFeature("annotation:targets-v1")
	usesOtherVersion = newFeature("annotation:other-version")

	usesID            = newFeature("evidence:id")
	usesLabel         = newFeature("evidence:label")
	usesAncestry      = newFeature("evidence:ancestry")
	usesSibling       = newFeature("evidence:sibling")
	usesViewportOrder = newFeature("evidence:viewportOrder")
	usesScrollRegion  = newFeature("evidence:scrollRegion")
	usesRect          = newFeature("evidence:rect")
	usesUnverifiable  = newFeature("evidence:unverifiable")
)

func (p *parser) note(f feature) { p.script.features[f] = true }

func (p *parser) noteIf(used bool, f feature) {
	if used {
		p.note(f)
	}
}
