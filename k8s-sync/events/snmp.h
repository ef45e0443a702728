/* Between snmp.c and the program trap-sender. Its standard input is a socket, on which each packet
 * is a JSON object with these members. It prints a newline for each trap that it has sent, and ends
 * at the first fault. */
#pragma once

#define UF_TRAP_EVENT "event"
/* Only those of the first packet count. */
#define UF_TRAP_TARGET "target"
#define UF_TRAP_COMMUNITY "community"
#define UF_TRAP_CONFIG "configFile"

enum { UF_TRAP_PACKET_LIMIT = 192 << 10 };
