<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

namespace local_groupgrade\external;

use core_external\external_api;
use core_external\external_function_parameters;
use core_external\external_single_structure;
use core_external\external_value;

/**
 * When the token of this request stops working, which no core function tells.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class get_token_expiry extends external_api {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([]);
    }

    /**
     * The earlier of the token's own end and that of its user's access to the service.
     *
     * @return array
     */
    public static function execute(): array {
        global $DB, $USER;

        self::validate_context(\context_system::instance());
        $own = ['token' => required_param('wstoken', PARAM_ALPHANUM), 'userid' => $USER->id];
        $token = $DB->get_record('external_tokens', $own, '*', MUST_EXIST);
        $access = ['externalserviceid' => $token->externalserviceid, 'userid' => $USER->id];
        $ends = array_filter([$token->validuntil, $DB->get_field('external_services_users', 'validuntil', $access)]);
        return ['validuntil' => $ends ? min($ends) : null];
    }

    /**
     * Describes the result.
     *
     * @return external_single_structure
     */
    public static function execute_returns(): external_single_structure {
        return new external_single_structure(['validuntil' => new external_value(PARAM_INT, 'A time, or null for never')]);
    }
}
