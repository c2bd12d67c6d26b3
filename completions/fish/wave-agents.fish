# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_wave_agents_global_optspecs
    string join \n m/model= text-only resolved h/help V/version
end

function __fish_wave_agents_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_wave_agents_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_wave_agents_using_subcommand
    set -l cmd (__fish_wave_agents_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c wave-agents -n "__fish_wave_agents_needs_command" -s m -l model -d 'The main model [default: WAVE_MODEL, or "model" in the settings]' -r
complete -c wave-agents -n "__fish_wave_agents_needs_command" -l text-only -d 'Treat the main model as one that cannot see'
complete -c wave-agents -n "__fish_wave_agents_needs_command" -l resolved -d 'How wave runs it: stdin holds the settings that wave has resolved, and no file is read'
complete -c wave-agents -n "__fish_wave_agents_needs_command" -s h -l help -d 'Print help'
complete -c wave-agents -n "__fish_wave_agents_needs_command" -s V -l version -d 'Print version'
complete -c wave-agents -n "__fish_wave_agents_needs_command" -f -a "list" -d 'List the agents: a table on a terminal, else records (the default)'
complete -c wave-agents -n "__fish_wave_agents_needs_command" -f -a "show" -d 'Show one agent with its prompt'
complete -c wave-agents -n "__fish_wave_agents_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c wave-agents -n "__fish_wave_agents_using_subcommand list" -s m -l model -d 'The main model [default: WAVE_MODEL, or "model" in the settings]' -r
complete -c wave-agents -n "__fish_wave_agents_using_subcommand list" -l all -d 'Add the gated, shadowed and broken ones, each with its reason'
complete -c wave-agents -n "__fish_wave_agents_using_subcommand list" -l text-only -d 'Treat the main model as one that cannot see'
complete -c wave-agents -n "__fish_wave_agents_using_subcommand list" -l resolved -d 'How wave runs it: stdin holds the settings that wave has resolved, and no file is read'
complete -c wave-agents -n "__fish_wave_agents_using_subcommand list" -s h -l help -d 'Print help'
complete -c wave-agents -n "__fish_wave_agents_using_subcommand show" -s m -l model -d 'The main model [default: WAVE_MODEL, or "model" in the settings]' -r
complete -c wave-agents -n "__fish_wave_agents_using_subcommand show" -l text-only -d 'Treat the main model as one that cannot see'
complete -c wave-agents -n "__fish_wave_agents_using_subcommand show" -l resolved -d 'How wave runs it: stdin holds the settings that wave has resolved, and no file is read'
complete -c wave-agents -n "__fish_wave_agents_using_subcommand show" -s h -l help -d 'Print help'
complete -c wave-agents -n "__fish_wave_agents_using_subcommand help; and not __fish_seen_subcommand_from list show help" -f -a "list" -d 'List the agents: a table on a terminal, else records (the default)'
complete -c wave-agents -n "__fish_wave_agents_using_subcommand help; and not __fish_seen_subcommand_from list show help" -f -a "show" -d 'Show one agent with its prompt'
complete -c wave-agents -n "__fish_wave_agents_using_subcommand help; and not __fish_seen_subcommand_from list show help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
