// What this host refuses whatever the guest asks. It is a little stricter than the guest: it has no
// exceptions, and takes no IPv4-mapped or NAT64 address.

import { BlockList, isIPv4 } from 'node:net'

export const maxUrlLength = 2048

/** An error that goes back to the guest as a reply. */
export class Fault extends Error {
  /**
   * @param {string} code
   * @param {string} reason
   * @param {string} message
   * @param {string} hint
   */
  constructor(code, reason, message, hint) {
    super(message)
    this.reply = { error: { code, reason, message, hint } }
  }
}

/**
 * The refusal of something that an honest guest never asks for.
 * @param {string} reason
 */
export function violation(reason) {
  return new Fault('GUEST_FAILED', reason, `the host refused the guest (${reason})`, 'A page may have subverted the guest.')
}

/** @param {string} cidrs */
function ranges(cidrs) {
  const list = new BlockList()
  for (const [network, bits] of cidrs.split(/\s+/).map((cidr) => cidr.split('/'))) {
    list.addSubnet(network, Number(bits), isIPv4(network) ? 'ipv4' : 'ipv6')
  }
  return list
}

// IANA's special-purpose ranges that are not globally reachable, multicast, and Azure's metadata address.
const special = ranges(`0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12
  192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
  2001::/23 2001:db8::/32 2002::/16 3fff::/20`)
const globalUnicast = ranges('2000::/3')

/** @param {string} address */
export function isPublic(address) {
  return isIPv4(address) ? !special.check(address) : globalUnicast.check(address, 'ipv6') && !special.check(address, 'ipv6')
}

/**
 * Refuses the whole host if one of its addresses is not public. The guest is not told which.
 * @param {URL} url
 * @param {string[]} addresses
 */
export function checkAddresses(url, addresses) {
  if (!addresses.every(isPublic)) {
    throw new Fault('WEB_PRIVATE_ADDRESS_BLOCKED', 'not-public', `${url.hostname} has an address that is not public`, 'This host fetches public addresses only.')
  }
}

/** @param {unknown} text */
export function checkUrl(text) {
  const url = typeof text === 'string' && text.length <= maxUrlLength ? URL.parse(text) : null
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username || url.password) throw violation('bad-url')
  return url
}
