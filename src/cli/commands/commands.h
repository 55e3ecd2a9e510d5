/* The commands. Each takes its own arguments, from its name on, and returns the exit status. */
#ifndef PPTOP_CLI_COMMANDS_COMMANDS_H
#define PPTOP_CLI_COMMANDS_COMMANDS_H

int command_live(int argc, char **argv);
int command_list(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_profile(int argc, char **argv);
int command_stat(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_fit(int argc, char **argv);
int command_why(int argc, char **argv);

#endif
