package cli

type recordCommands struct{}
