package report

type grid struct{}
