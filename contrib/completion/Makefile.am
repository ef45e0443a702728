bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_bashcompletion_DATA = contrib/completion/unifabric
dist_zshcompletion_DATA = contrib/completion/_unifabric
